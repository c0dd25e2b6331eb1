// The terms and ids of a game, and its downloads.
import {el} from './dom.js';
import {playerLink} from './players.js';
import {SEATS, capitalised, moment, timeControl, words} from './words.js';

// A dump holds no proof that it is complete, so it can only repeat what the validator knows.
export function drawDownloads({session, start, judgement}) {
  const name = session.slice(-8);
  const events = text => el('a', {href: `evidence/${session}`, download: `${name}.jsonl`}, text);
  const settled = judgement && ['valid', 'invalid'].includes(judgement.state);
  return el('section.card', {id: 'downloads'},
    start && el('p', {}, el('a', {href: `pgn/${session}`, download: `${name}.pgn`}, 'Download PGN'),
      ' for a chess program.'),
    el('p', {}, settled
      ? ['Check it yourself: ', events('download the signed events'), ' and run ',
        el('code', {}, `sankictl verify ${name}.jsonl`)]
      : [events('Download the signed events'), ' that this validator holds.',
        judgement && ' They may not be all, so they cannot settle the claim.']));
}

export function drawFacts(story) {
  const {terms, judgement, players} = story;
  const id = value => el('span.key.whole', {}, value);
  const player = seat => [capitalised(seat), !story.start && players &&
    [playerLink(players[seat].pubkey), ' ', el('small', {}, words(players[seat].variant))]];
  const facts = [
    ...SEATS.map(player),
    ['Time control', terms && timeControl(terms.time_control)],
    ['Started', story.t0 && moment(story.t0)],
    ['Claimed', judgement && judgement.cutoff && moment(judgement.cutoff)],
    ['Founded by', terms && capitalised(words(terms.founded_by))],
    ['Timed by', terms && (terms.timestamper ? playerLink(terms.timestamper) : terms.timing_relay)],
    ['Game’s id', id(story.session)],
    ['Claim’s id', judgement && id(judgement.conclusion)],
  ];
  return el('section.card', {id: 'facts'}, el('h2', {}, 'About this game'),
    el('dl', {}, facts.filter(([, value]) => value)
      .map(([name, value]) => [el('dt', {}, name), el('dd', {}, value)])));
}
