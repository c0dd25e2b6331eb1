// The moves that count, a half-move at a time. `view` is {length, bottom, goTo, flip}.
import {drawDiagram, drawLegend} from './board.js';
import {el, svg} from './dom.js';
import {lengthAt} from './story.js';
import {duration, facts, moveName} from './words.js';

const ICONS = {
  start: 'M6 5v14M18 5l-8 7 8 7',
  back: 'M15 5l-8 7 8 7',
  forward: 'M9 5l8 7-8 7',
  end: 'M18 5v14M6 5l8 7-8 7',
  flip: 'M8 19V5L4 9M16 5v14l4-4',
};

export const controlsOf = view => [
  {name: 'start', label: 'First position', key: 'Home', act: () => view.goTo(0)},
  {name: 'back', label: 'Previous move', key: 'ArrowLeft', act: () => view.goTo(view.length - 1)},
  {name: 'forward', label: 'Next move', key: 'ArrowRight', act: () => view.goTo(view.length + 1)},
  {name: 'end', label: 'Last position', key: 'End', act: () => view.goTo(Infinity)},
  {name: 'flip', label: 'Flip the board', key: 'f', act: view.flip},
];

function caption(move) {
  if (!move) return el('b', {}, 'Initial position');
  return [el('b', {}, moveName(move)), el('span', {}, facts(
    move.premove ? 'premove' : `took ${duration(move.took)}`,
    move.late && 'too late: the flag had fallen', move.draw && 'offers a draw'))];
}

export function drawTable(story, view) {
  const control = ({name, label, key, act}) =>
    el('button', {id: name, 'aria-label': label, title: `${label} (${key})`, onclick: act},
      svg('svg', {viewBox: '0 0 24 24'}, svg('path', {d: ICONS[name]})));
  return el('section.card.table', {id: 'table'}, drawDiagram(story, view.length, view.bottom),
    el('div.controls', {}, controlsOf(view).map(control)),
    el('p.caption', {'aria-live': 'polite'}, caption(story.half_moves[view.length - 1])),
    drawLegend(story.positions));
}

// The whole list is one stop for the Tab key, and the arrow keys move within it.
export function drawMoves(story, view) {
  const contested = new Set(story.skipped.map(ply => ply.slot));
  const {cutoff} = story.judgement || {};
  const claimed = cutoff === undefined || story.game.conclusion === story.judgement.conclusion
    ? null : lengthAt(story, cutoff);
  const button = move => el('button.move', {
    class: [contested.has(move.slot) && 'contested', move.late && 'late'].filter(Boolean).join(' '),
    title: contested.has(move.slot) && 'Another move was sent for this turn, and does not count',
    'aria-current': String(move.slot === view.length - 1),
    tabindex: move.slot === Math.max(view.length - 1, 0) ? 0 : -1,
    onclick: () => view.goTo(move.slot + 1),
  }, move.notation, move.draw && el('small', {title: 'Offers a draw'}, ' (=)'),
  move.late && el('small', {}, ' late'), move.slot + 1 === claimed && el('small', {}, ' claim'));
  return el('section.card', {id: 'moves'}, el('h2', {}, 'Moves'),
    el('div.moves', {}, story.half_moves.map(move =>
      [move.seat === 'first' && el('span.step', {}, String(move.step)), button(move)])),
    story.half_moves.length === 0 && el('p.foot', {}, 'No moves.'));
}

// Brings the current move into view, and the focus with it if that was among the moves.
export function revealMove() {
  const list = document.querySelector('.moves');
  const button = list.querySelector('[tabindex="0"]');
  if (!button) return;
  list.scrollTop = button.offsetTop - (list.clientHeight - button.offsetHeight) / 2;
  if (list.contains(document.activeElement)) button.focus({preventScroll: true});
}
