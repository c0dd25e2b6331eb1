// One game, opened by its own id or by a claim's, and followed as it changes.
import {linkTo, remember} from './address.js';
import {el} from './dom.js';
import {drawDownloads, drawFacts} from './facts.js';
import {controlsOf, drawMoves, drawTable, revealMove} from './game.js';
import {listen, staleness, watch} from './live.js';
import {npub} from './nip19.js';
import {playerText} from './players.js';
import {draw, drawSoon, show} from './screen.js';
import {drawSkipped} from './skipped.js';
import {completed, isOpen, lengthAt, seatOf} from './story.js';
import {drawConclusions, drawProgress, drawVerdict} from './verdict.js';
import {SEATS, linked, notice, noticeView, opponent, shortId} from './words.js';

function drawWithoutStory(id, answer) {
  const stale = staleness();
  if (answer) {
    return noticeView('Nothing has this id',
      'It is no game, claim or player that this validator knows: ', el('span.key.whole', {}, id),
      '. If it is a game that is about to begin, it will appear here by itself.');
  }
  if (stale && stale.why) return noticeView('No answer yet', stale.why, ' This page keeps trying.');
  return {title: 'Loading', body: el('p.foot', {}, 'Loading…')};
}

const titleOf = ({players, session}) => (players
  ? SEATS.map(seat => playerText(players[seat].pubkey)).join(' v ')
  : `Game ${shortId(session)}`);

function drawStory(story, view) {
  const obstacle = () => {
    if (story.pruned) {
      return notice('The moves are no longer kept',
        'The operator has pruned this game’s events. Its judgements stand.');
    }
    const said = story.judgement && story.judgement.message.includes(story.obstacle);
    return notice('The game cannot be shown', said ? null : linked(story.obstacle));
  };
  return el('div.session', {},
    el('div.summary', {id: 'summary'}, view && drawProgress(story, view.side),
      story.judgement && drawVerdict(story)),
    view ? drawTable(story, view) : obstacle(),
    el('div.details', {id: 'details'}, view && drawMoves(story, view),
      !story.pruned && drawDownloads(story), view && drawSkipped(story, view),
      !story.pruned && drawConclusions(story), drawFacts(story)));
}

function onKey(event, view) {
  const control = view && controlsOf(view).find(({key}) => key === event.key);
  if (!control || event.target.matches('input') || event.altKey || event.ctrlKey || event.metaKey) {
    return;
  }
  event.preventDefault();
  control.act();
}

// A link to a claim opens where it was made, unless the game is still being played.
function openingLength(id, story) {
  const {cutoff} = story.judgement || {};
  if (isOpen(story) || id === story.session || !cutoff) return Infinity;
  const length = lengthAt(story, cutoff);
  return length < story.half_moves.length ? length : Infinity;
}

export function showSession(id, settings, signal) {
  let story = null;
  // Infinity follows the game.
  let wanted = /^\d+$/.test(settings.move) ? Number(settings.move) : null;
  let side = SEATS.includes(settings.side) ? settings.side : null;
  let revealed = null;

  function change() {
    remember({move: wanted < Infinity && wanted, side});
    draw();
  }

  const currentView = () => story && story.start && {
    length: Math.min(wanted, story.half_moves.length),
    side,
    bottom: side || 'first',
    goTo(length) {
      wanted = length >= story.half_moves.length ? Infinity : Math.max(length, 0);
      change();
    },
    flip() {
      side = opponent(side || 'first');
      change();
    },
  };

  show(() => {
    if (!story || !story.session) return drawWithoutStory(id, story);
    const view = currentView();
    const drawn = () => {
      if (view && view.length !== revealed) revealMove();
      revealed = view && view.length;
    };
    return {title: titleOf(story), body: drawStory(story, view), drawn};
  });
  document.addEventListener('keydown', event => onKey(event, currentView()), {signal});
  listen(drawSoon, signal); // some of what is said depends on the time
  watch([id], (_, told) => {
    if (told.see) return location.replace(linkTo(told.see, settings));
    if (told.player) return location.replace(linkTo(npub(told.player)));
    story = completed(told);
    // A stranger's claim gets no more than a row, unless the link is to it.
    if (id === story.session && story.players && story.judgement &&
      !seatOf(story, story.judgement.signer)) story.judgement = null;
    if (wanted === null && story.start) wanted = openingLength(id, story);
    return drawSoon();
  });
}
