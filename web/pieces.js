// The shape tells the variant: a figure for chess, a wedge for ōgi, a disc for xiongqi. All are
// drawn here, since a device may lack the fonts for chess symbols or kanji.
import {svg} from './dom.js';
import {words} from './words.js';

const PLINTH = 'M25 87h50v-7a6 6 0 0 0-6-6H31a6 6 0 0 0-6 6z';

// An outline, then the lines inside it.
const FIGURES = new Map(Object.entries({
  K: ['M46 9h8v7h8v8h-8v18h-8V24h-8v-8h8zM33 74C30 62 18 58 18 47c0-14 22-18 32-4 10-14 32-10 ' +
      '32 4 0 11-12 15-15 27z', 'M50 45v18'],
  Q: ['M32 74 16 30l17 18 0-28 11 25 6-31 6 31 11-25 0 28 17-18-16 44z', 'M36 64h28'],
  R: ['M28 17h10v8h7v-8h10v8h7v-8h10v17l-8 7 2 33H34l2-33-8-7z', 'M40 41h20'],
  B: ['M50 11a5 5 0 0 0-3 9C37 28 31 38 31 46c0 7 5 12 10 14l-5 14h28l-5-14c5-2 10-7 10-14 0-8-6' +
      '-18-16-26a5 5 0 0 0-3-9z', 'M56 34l-8 11M44 60h12'],
  N: ['M33 74c0-13 12-17 15-29-5 3-10 4-13 8-3 4-10 3-13-1-2-3 0-6 2-9l9-16 4-3V13l10 7c18 2 28 ' +
      '20 23 54z', 'M39 33v1'],
  P: ['M50 22a12 12 0 0 0-7 22l-6 4v5h7c0 9-4 16-10 21h32c-6-5-10-12-10-21h7v-5l-6-4a12 12 0 0 0' +
      '-7-22z', ''],
}));

const label = (letter, y) => svg('text', {x: 50, y}, letter);

function shapes({variant, letter}, facingDown) {
  if (variant === 'chess' && FIGURES.has(letter)) {
    const [outline, lines] = FIGURES.get(letter);
    return [svg('path', {d: outline}), svg('path', {d: PLINTH}),
      svg('path', {class: 'lines', d: lines})];
  }
  if (variant === 'ogi') {
    const wedge = {d: 'M50 8l27 13 9 69H14l9-69z', transform: facingDown && 'rotate(180 50 50)'};
    return [svg('path', wedge), label(letter, facingDown ? 62 : 71)];
  }
  if (variant === 'xiongqi') {
    return [svg('circle', {cx: 50, cy: 50, r: 41}),
      svg('circle', {class: 'lines', cx: 50, cy: 50, r: 33}), label(letter, 65)];
  }
  return [svg('rect', {x: 14, y: 14, width: 72, height: 72, rx: 12}), label(letter, 66)];
}

export function drawPiece(piece, facingDown = false) {
  const name = `${words(piece.variant)} ${piece.name}`;
  return svg('svg', {
    class: 'piece', viewBox: '0 0 100 100', role: 'img',
    'aria-label': `${piece.side} player’s ${name}${piece.square ? ` on ${piece.square}` : ''}`,
    'data-side': piece.side, 'data-variant': piece.variant,
  }, svg('title', {}, name), shapes(piece, facingDown));
}

export const emblem = (variant, side) =>
  drawPiece({variant, side, letter: variant === 'xiongqi' ? 'G' : 'K', name: 'side'});
