// One game or claim in a list. `player` is the key whose page it is, or null.
import {linkTo} from './address.js';
import {drawBoard} from './board.js';
import {drawClock} from './clocks.js';
import {el} from './dom.js';
import {judgementBadge, messageOf} from './judgements.js';
import {emblem} from './pieces.js';
import {playerName} from './players.js';
import {flagHasFallen, seatOf} from './story.js';
import {
  SEATS, badge, capitalised, facts, moment, opponent, sentence, timeControl, winner, words,
} from './words.js';

const linkOf = (game, player) => linkTo(game.session, {side: seatOf(game, player)});

function side(game, seat, player, last) {
  const {pubkey, variant} = game.players[seat];
  const won = game.result && game.result[seat] > game.result[opponent(seat)];
  return el('span.side', {class: won && 'won', 'data-own': pubkey === player && 'true'},
    emblem(variant, seat), playerName(pubkey), last);
}

function ownResult({result}, seat) {
  const lead = result[seat] - result[opponent(seat)];
  if (lead === 0) return badge('blameless', 'drew');
  return lead > 0 ? badge('valid', 'won') : badge('plain', 'lost');
}

export function gameRow(game, player) {
  const {result, status, judgement} = game;
  const share = seat => el('span.share', {}, result ? String(result[seat]) : '–');
  const unsettled = game.state === 'concluded' && !result && judgement;
  return el('li', {'data-key': game.session}, el('a.row.result', {href: linkOf(game, player)},
    el('span.sides', {}, SEATS.map(seat => side(game, seat, player, share(seat)))),
    el('span.ending', {},
      el('span', {}, result && player && [ownResult(game, seatOf(game, player)), ' '],
        unsettled ? judgementBadge(judgement) : capitalised(words(status || game.state))),
      el('small', {}, words(game.cadence), ' · ', moment(game.started_at, 'short')))));
}

function progressOf(story) {
  const {verdict} = story.game;
  if (verdict) return `${words(verdict.status)}, ${winner(verdict.result)}`;
  return flagHasFallen(story) ? 'out of time' : `move ${story.clock.step}`;
}

// `story` is undefined until it has come.
export function runningCard(game, story, player) {
  const shown = story && story.start && story;
  const length = shown && story.half_moves.length;
  const bottom = seatOf(game, player) || 'first';
  const seatLine = seat => side(game, seat, player, shown && drawClock(story, length, seat));
  return el('li', {'data-key': game.session}, el('a.running', {href: linkOf(game, player)},
    seatLine(opponent(bottom)),
    el('div', {'aria-hidden': 'true'}, shown ? drawBoard(story, length, bottom) : el('div.board')),
    seatLine(bottom),
    el('small', {}, facts(timeControl(game.time_control), shown && progressOf(story)))));
}

export function claimRow(claim) {
  const stands = claim.state === 'invalid' && claim.at_fault;
  return el('li', {'data-key': claim.conclusion}, el('a.row', {href: linkTo(claim.conclusion)},
    el('span.heading', {}, stands ? badge('lie', claim.reason) : badge('blameless', 'retracted'),
      playerName(claim.signer), el('small', {}, moment(claim.created_at, 'short'))),
    el('span.message', {}, stands ? sentence(messageOf(claim))
      : 'This claim was called false, and that has been taken back.')));
}
