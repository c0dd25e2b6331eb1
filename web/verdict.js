// The claim beside the verdict, and the facts of a session.
import {el} from './dom.js';
import {
  SEATS, badge, capitalised, duration, moment, playerLink, score, sentence, shortId, shortKey,
  words,
} from './words.js';

const HEADLINES = {
  valid: 'The claim is correct',
  invalid: 'The claim does not stand',
  pending: 'No verdict yet',
  unverifiable: 'This validator cannot know',
};

const RESIGNATION = 'The game had not ended at the cutoff. Whoever concludes it then resigns.';

function winner({first, second}) {
  if (first === second) return 'draw';
  return first > second ? 'first wins' : 'second wins';
}

function outcome(id, title, claim, absent) {
  const split = claim && claim.result;
  return el('div.outcome', {id}, el('small', {}, title),
    el('b', {}, claim ? capitalised(words(claim.status)) : absent),
    split ? el('span.split', {}, el('span', {}, score(split)), ' ', winner(split)) : null);
}

// `story` is null when only the judgement is kept.
export function drawVerdict(judgement, story) {
  if (!judgement) {
    return el('section.card.verdict', {'data-state': 'pending'},
      el('h1', {}, 'Nobody has claimed a result'),
      story.verdict ? outcome('expected', 'The moves so far give', story.verdict) : null);
  }
  const provisional = !judgement.expected && story && story.verdict;
  const resigned = judgement.reason === 'wrong_verdict' &&
    judgement.expected.status === 'resignation';
  const seat = story && story.players &&
    SEATS.find(each => story.players[each].pubkey === judgement.signer);
  const claimant = seat ? `${capitalised(seat)} claims` : `${shortKey(judgement.signer)} claims`;
  return el('section.card.verdict', {'data-state': judgement.state},
    el('h1', {}, HEADLINES[judgement.state], ' ', badge(judgement.state, judgement.reason)),
    el('div.outcomes', {},
      outcome('claimed', claimant, judgement.claimed, 'Nothing readable'),
      outcome('expected', provisional ? 'The events held give' : 'The rules give',
        judgement.expected || provisional, 'No verdict')),
    el('p', {}, sentence(judgement.message)),
    resigned && el('p.muted', {}, RESIGNATION),
    story && story.waits_for ? el('p.muted', {}, sentence(story.waits_for)) : null);
}

export function drawConclusions(story) {
  if (story.conclusions.length < 2) return null;
  const current = story.judgement && story.judgement.conclusion;
  const row = ({conclusion, signer, state, reason}) => el('li', {},
    el('a.row', {href: `#/${conclusion}`, 'aria-current': String(conclusion === current)},
      el('span.heading', {}, badge(state, reason), el('span.key', {}, shortKey(signer)),
        el('small', {}, shortId(conclusion)))));
  return el('section.card', {id: 'conclusions'}, el('h2', {}, 'Claims in this session'),
    el('ol.rows', {}, story.conclusions.map(row)),
    story.conclusions_left_out > 0 &&
      el('p.foot', {}, `${story.conclusions_left_out} more are in the evidence.`));
}

function timeControl(periods) {
  return periods.map(period => duration(period.duration) +
    (period.increment ? ` + ${period.increment} s` : '') +
    (period.plies ? ` for ${period.plies} ${period.plies === 1 ? 'move' : 'moves'}` : ''))
    .join(', then ');
}

export function drawFacts(story) {
  const {terms, judgement} = story;
  const id = value => el('span.key.whole', {}, value);
  const facts = [
    ['Time control', terms && timeControl(terms.time_control)],
    ['Start', story.t0 !== null && moment(story.t0)],
    ['Cutoff', judgement && story.cutoff !== null && moment(story.cutoff)],
    ['Founded by', terms && capitalised(words(terms.founded_by))],
    ['Timed by', terms && (terms.timestamper ? playerLink(terms.timestamper) : terms.timing_relay)],
    ['Session', id(story.session)],
    ['Conclusion', judgement && id(judgement.conclusion)],
  ];
  const file = `${story.session.slice(-8)}.jsonl`;
  return el('section.card', {id: 'facts'}, el('h2', {}, 'Session'),
    el('dl', {}, facts.filter(([, value]) => value)
      .map(([name, value]) => [el('dt', {}, name), el('dd', {}, value)])),
    el('p.check', {}, 'Check it yourself: ',
      el('a', {href: `evidence/${story.session}`, download: file}, 'download the signed events'),
      ' and run ', el('code', {}, `sankictl verify ${file}`)));
}
