// The canonical chain, a half-move at a time, and the Plies that it passed over.
import {drawLegend, drawPosition} from './board.js';
import {el, put, svg} from './dom.js';
import {badge, duration, sentence} from './words.js';

const ICONS = {
  start: 'M6 5v14M18 5l-8 7 8 7',
  back: 'M15 5l-8 7 8 7',
  forward: 'M9 5l8 7-8 7',
  end: 'M18 5v14M6 5l8 7-8 7',
  flip: 'M8 19V5L4 9M16 5v14l4-4',
};

function timing(story, ply) {
  if (ply.timing === null) return null;
  const offset = ply.timing - story.t0;
  return offset < 0 ? `${duration(-offset)} before the start` : `at ${duration(offset)}`;
}

const facts = (...each) => each.filter(Boolean).join(' · ');

function caption(story, move) {
  if (!move) return el('b', {}, 'Initial position');
  return [el('b', {}, `${move.step}${move.seat === 'first' ? '.' : '…'} ${move.notation}`),
    el('span', {title: `Ply ${move.ply}`},
      facts(timing(story, move), move.premove && 'premove', move.draw && 'offers a draw'))];
}

function moveList(story, goTo) {
  const contested = new Set(story.skipped.map(ply => ply.slot));
  const buttons = story.half_moves.map(move => el('button.move', {
    class: contested.has(move.slot) && 'contested',
    title: contested.has(move.slot) && 'Other Plies for this move were skipped',
    click: () => goTo(move.slot + 1),
  }, move.notation, move.draw && el('small', {title: 'Offers a draw'}, ' (=)')));
  const list = el('div.moves', {}, story.half_moves.map((move, index) =>
    [move.seat === 'first' && el('span.step', {}, String(move.step)), buttons[index]]));
  return {list, buttons};
}

function skippedRow(story, ply, goTo) {
  const place = ply.slot === null
    ? el('span', {}, ply.seat)
    : el('button.link', {click: () => goTo(ply.slot)}, `Move ${ply.step}, ${ply.seat}`);
  return el('li.row', {},
    el('span.heading', {}, badge('pending', ply.why), place,
      el('small', {title: `Ply ${ply.ply}`}, timing(story, ply))),
    el('span.message', {}, el('code', {}, ply.content), ' ', sentence(ply.detail || ply.why)));
}

function skippedList(story, goTo) {
  if (story.skipped.length === 0) return null;
  // A game goes on after a false claim. Those moves would bury the ones that bear on the verdict.
  const isLater = ply => ply.why === 'after_cutoff' && ply.slot > story.half_moves.length;
  const rows = plies => el('ol.rows', {}, plies.map(ply => skippedRow(story, ply, goTo)));
  const later = story.skipped.filter(isLater);
  return el('section.card', {id: 'skipped'}, el('h2', {}, 'Skipped Plies'),
    rows(story.skipped.filter(ply => !isLater(ply))),
    later.length > 0 &&
      el('details', {}, el('summary', {}, `${later.length} more after the cutoff`), rows(later)),
    story.skipped_left_out > 0 &&
      el('p.foot', {}, `${story.skipped_left_out} more are in the evidence.`));
}

function keepInView(list, button) {
  list.scrollTop = button ? button.offsetTop - (list.clientHeight - button.offsetHeight) / 2 : 0;
}

// `view` is {length, bottom}, and outlasts a redrawing; a length of Infinity follows the game.
export function drawGame(story, view) {
  const moves = story.half_moves;
  const positions = [story.start, ...moves.map(move => move.position)];
  const cutoffClocks = story.judgement && story.clocks_at_cutoff;
  if (cutoffClocks) positions.push({...positions.pop(), clocks: cutoffClocks});
  const length = () => Math.min(view.length, moves.length);
  const diagram = el('div.diagram');
  const status = el('p.caption', {'aria-live': 'polite'});
  const {list, buttons} = moveList(story, goTo);
  const skipped = skippedList(story, slot => {
    goTo(slot);
    diagram.scrollIntoView({block: 'nearest'});
  });

  function draw() {
    const move = moves[length() - 1] || null;
    put(diagram, drawPosition(story.players, positions[length()], move, view.bottom));
    put(status, caption(story, move),
      cutoffClocks && length() === moves.length && el('span', {}, 'clocks at the cutoff'));
    buttons.forEach((button, slot) => button.setAttribute('aria-current', slot === length() - 1));
    keepInView(list, buttons[length() - 1]);
  }

  function goTo(wanted) {
    view.length = wanted >= moves.length ? Infinity : Math.max(wanted, 0);
    draw();
  }

  function flip() {
    view.bottom = view.bottom === 'first' ? 'second' : 'first';
    draw();
  }

  const controls = [
    {name: 'start', label: 'First position', key: 'Home', act: () => goTo(0)},
    {name: 'back', label: 'Previous move', key: 'ArrowLeft', act: () => goTo(length() - 1)},
    {name: 'forward', label: 'Next move', key: 'ArrowRight', act: () => goTo(length() + 1)},
    {name: 'end', label: 'Last position', key: 'End', act: () => goTo(Infinity)},
    {name: 'flip', label: 'Flip the board', key: 'f', act: flip},
  ];
  const control = ({name, label, key, act}) =>
    el('button', {id: name, 'aria-label': label, title: `${label} (${key})`, click: act},
      svg('svg', {viewBox: '0 0 24 24'}, svg('path', {d: ICONS[name]})));

  return {
    draw,
    controls,
    table: el('section.card.table', {}, diagram, status,
      el('div.controls', {}, controls.map(control)), drawLegend(positions)),
    moves: el('section.card', {id: 'moves'}, el('h2', {}, 'Canonical moves'), list,
      moves.length === 0 && el('p.foot', {}, 'No move counts at this cutoff.')),
    skipped,
  };
}
