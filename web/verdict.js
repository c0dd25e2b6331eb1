// Where the game stands, and a claim beside what the rules give.
import {linkTo} from './address.js';
import {el} from './dom.js';
import {now, staleness} from './live.js';
import {playerName} from './players.js';
import {judgementBadge, lookOf, messageOf} from './judgements.js';
import {flagHasFallen, isInDoubt, isOpen, lengthAt, seatOf} from './story.js';
import {
  badge, capitalised, duration, linked, moment, moveName, opponent, score, shortId, winner,
  words,
} from './words.js';

const ending = ({status, result}) => `${capitalised(words(status))}, ${winner(result)}`;

// Who had how much time, how long he took, and when the flag fell.
function explainFlag(story) {
  const {seat, step, since, allowed, deadline} = story.clock;
  const late = story.half_moves.find(move => move.late);
  const format = allowed < 6 * 3600 ? 'clock' : 'full';
  return el('p', {id: 'flag'},
    `${capitalised(seat)} had ${duration(allowed)} for move ${step}, from `, moment(since, format),
    '. The flag fell at ', moment(deadline, format), '. ',
    late && `${moveName(late)} took ${duration(late.took)}, which is ` +
      `${duration(late.took - allowed)} too long, so it loses on time whatever it does.`,
    !late && story.cutoff !== null &&
      `No move had come when the claim was made, after ${duration(story.cutoff - since)}.`);
}

// What a claim that has not ended the game means for those who are playing it.
function effectOf(story) {
  const {state, signer} = story.judgement;
  if (state === 'invalid' || !seatOf(story, signer)) return 'This claim has no effect. The';
  return 'This claim has no effect so far. The';
}

function describeOpen(story, side) {
  const {seat} = story.clock;
  const {judgement} = story;
  const whose = side === seat ? 'your' : `${seat}’s`;
  if (now() < story.t0 && story.half_moves.length === 0) {
    return ['The game has not begun', el('p', {}, 'It starts at ', moment(story.t0), '.')];
  }
  if (flagHasFallen(story)) {
    return [`${capitalised(seat)} has run out of time`, explainFlag(story),
      el('p', {}, `It becomes a result when ${opponent(seat)} claims the win.`)];
  }
  if (isInDoubt(story)) {
    return ['The game may not be over', el('p', {}, 'The moves that this validator holds do not ' +
      `bear the claim out. If they are all, the game goes on, and it is ${whose} move.`)];
  }
  if (!judgement) return ['Game in progress', el('p', {}, `It is ${whose} move.`)];
  return ['Game in progress',
    el('p', {}, `${effectOf(story)} game goes on, and it is ${whose} move.`),
    !side && el('p', {}, `If you play ${seat}, it is your move, and your clock is running.`)];
}

function describeEnded(story) {
  const {verdict, conclusion} = story.game;
  const claim = story.conclusions.find(each => each.conclusion === conclusion);
  return [ending(verdict), flagHasFallen(story) && explainFlag(story),
    el('p', {}, conclusion === null
      ? 'The moves have ended the game. It becomes a result when a player claims it.'
      : [el('a', {href: linkTo(conclusion)}, 'Another claim'), ' ended the game. ',
        claim && judgementBadge(claim)])];
}

// Null when the claim that is shown is the one that ends the game. `side` is the viewer's, or null.
export function drawProgress(story, side) {
  const {judgement, game} = story;
  if (judgement && (judgement.conclusion === game.conclusion || judgement.state === 'valid')) {
    return null;
  }
  const [headline, ...text] = isOpen(story) ? describeOpen(story, side) : describeEnded(story);
  const stale = isOpen(story) && staleness();
  return el('section.card.progress', {id: 'progress', 'data-tone': 'plain'},
    el('h1', {}, headline), text,
    stale && el('p.warning', {role: 'alert'}, `${stale.why} There may be newer moves than these.`));
}

function outcome(id, title, claim, absent) {
  return el('div.outcome', {id}, el('small', {}, title),
    el('b', {}, claim ? capitalised(words(claim.status)) : absent),
    claim && el('span.split', {}, el('span', {}, score(claim.result)), ' ', winner(claim.result)));
}

// For a claim in a game that was not over.
function placeClaim(judgement, story) {
  const length = lengthAt(story, judgement.cutoff);
  const said = length > 0 ? `The claim came after ${moveName(story.half_moves[length - 1])}.`
    : 'The claim came before the first move.';
  if (judgement.claimed.status !== 'timeout') return said;
  const {turn, clocks} = story.positions[length];
  const since = Math.max(story.t0, ...story.half_moves.slice(0, length).map(move => move.timing));
  const left = clocks[turn] - (judgement.cutoff - since);
  return `${said} ${capitalised(turn)} was to move, and had ${duration(left)} left.`;
}

// The story of a pruned game has only its players and the judgement.
export function drawVerdict(story) {
  const {judgement, game} = story;
  const {tone, headline, note} = lookOf(judgement);
  const seat = seatOf(story, judgement.signer);
  const ends = game && game.conclusion === judgement.conclusion;
  const tooSoon = judgement.reason === 'wrong_verdict' &&
    judgement.expected.status === 'resignation';
  const held = !judgement.expected && (ends ? game.verdict : !game && story.verdict);
  const marks = {id: 'verdict', 'data-state': judgement.state, 'data-tone': tone};
  return el('section.card.verdict', marks,
    el('h1', {}, headline, ' ', badge(tone, judgement.reason)),
    el('div.outcomes', {},
      outcome('claimed', [seat ? capitalised(seat) : playerName(judgement.signer), ' claims'],
        judgement.claimed, 'Nothing readable'),
      tooSoon ? outcome('expected', 'The rules give', null, 'No result yet')
        : outcome('expected', held ? 'The moves held give' : 'The rules give',
          judgement.expected || held || null, 'No verdict')),
    ends && flagHasFallen(story) && explainFlag(story),
    el('p', {}, linked(messageOf(judgement)),
      tooSoon && story.start && [' ', placeClaim(judgement, story)]),
    note && el('p.muted', {}, note));
}

export function drawConclusions(story) {
  const shown = story.judgement && story.judgement.conclusion;
  if (story.conclusions.every(claim => claim.conclusion === shown)) return null;
  const row = claim => el('li', {'data-key': claim.conclusion},
    el('a.row', {
      href: linkTo(claim.conclusion),
      'aria-current': String(claim.conclusion === shown),
    }, el('span.heading', {}, judgementBadge(claim), playerName(claim.signer),
      el('small', {}, claim.claimed ? words(claim.claimed.status) : shortId(claim.conclusion)))));
  return el('section.card', {id: 'conclusions'}, el('h2', {}, 'Claims in this game'),
    el('ol.rows', {}, story.conclusions.map(row)),
    story.conclusions_left_out > 0 &&
      el('p.foot', {}, `${story.conclusions_left_out} more are among the signed events.`));
}
