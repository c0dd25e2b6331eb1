// The moves that players sent and that do not count.
import {el} from './dom.js';
import {badge, duration, facts, moveNumber, sentence} from './words.js';

const LABELS = {
  superseded: 'replaced',
  duplicate: 'sent twice',
  beyond_cap: 'too many tries',
  before_start: 'too early',
  after_cutoff: 'after the end',
  unreached: 'not played',
  untimed: 'not timed',
};

function sent(story, {timing}) {
  if (timing === null) return null;
  const offset = timing - story.t0;
  return offset < 0 ? `${duration(-offset)} before the start` : `${duration(offset)} into the game`;
}

function row(story, ply, goTo) {
  const move = ply.notation === null ? el('code', {}, ply.content) : el('b', {}, ply.notation);
  const place = ply.slot === null
    ? el('span', {}, ply.seat)
    : el('button.link', {onclick: () => goTo(ply.slot), title: 'Show the position before it'},
      `${moveNumber(ply)} ${ply.seat}`);
  return el('li.row', {'data-key': ply.ply},
    el('span.heading', {}, place, move,
      badge(ply.why === 'deleted' ? 'unknown' : 'blameless', LABELS[ply.why] || ply.why),
      el('small', {}, facts(ply.premove && 'premove', sent(story, ply)))),
    el('span.message', {}, sentence(ply.detail)));
}

export function drawSkipped(story, view) {
  if (story.skipped.length === 0) return null;
  const goTo = length => {
    view.goTo(length);
    document.querySelector('.diagram').scrollIntoView({block: 'nearest'});
  };
  return el('section.card', {id: 'skipped'}, el('h2', {}, 'Moves that do not count'),
    el('ol.rows', {}, story.skipped.map(ply => row(story, ply, goTo))),
    story.skipped_left_out > 0 &&
      el('p.foot', {}, `${story.skipped_left_out} more are among the signed events.`));
}
