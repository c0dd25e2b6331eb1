// One position as the daemon sent it: the board, and each player's hand and clock.
import {drawClock} from './clocks.js';
import {el} from './dom.js';
import {drawPiece, emblem} from './pieces.js';
import {playerLink} from './players.js';
import {facts, opponent, words} from './words.js';

function squares(position, move, bottom) {
  const pieces = new Map(position.board.map(piece => [piece.square, piece]));
  return Array.from({length: 64}, (_, index) => {
    const [row, column] = [index >> 3, index & 7];
    const [file, rank] = bottom === 'first' ? [column, 7 - row] : [7 - column, row];
    const name = 'abcdefgh'[file] + (rank + 1);
    const piece = pieces.get(name);
    const marks = [
      (file + rank) % 2 === 0 && 'dark',
      move && [move.from, move.to].includes(name) && (move.late ? 'late' : 'moved'),
      piece && piece.in_check && 'check',
    ];
    return el('div.square', {
      class: marks.filter(Boolean).join(' '),
      'data-square': name,
      'data-file': row === 7 && name[0],
      'data-rank': column === 0 && name[1],
    }, piece && drawPiece(piece, piece.side !== bottom));
  });
}

// The board after `length` half-moves. `bottom` is the seat nearest the viewer.
export const drawBoard = (story, length, bottom) =>
  el('div.board', {role: 'group', 'aria-label': 'Board'},
    squares(story.positions[length], story.half_moves[length - 1], bottom));

function drawSeat(story, length, seat) {
  const {pubkey, variant} = story.players[seat];
  const held = piece => el('span.held', {}, drawPiece(piece),
    piece.count > 1 && el('b', {}, String(piece.count)));
  return el('div.player', {'data-seat': seat}, emblem(variant, seat),
    el('span.who', {}, playerLink(pubkey), el('small', {}, facts(seat, words(variant)))),
    drawClock(story, length, seat),
    el('span.hand', {role: 'group', 'aria-label': 'In hand'},
      story.positions[length].hands[seat].map(held)));
}

export const drawDiagram = (story, length, bottom) => el('div.diagram', {},
  drawSeat(story, length, opponent(bottom)), drawBoard(story, length, bottom),
  drawSeat(story, length, bottom));

// Names the lettered pieces that appear in these positions.
export function drawLegend(positions) {
  const kinds = new Map();
  for (const piece of positions.flatMap(position => position.board)) {
    if (piece.variant !== 'chess') kinds.set(`${piece.variant} ${piece.name}`, piece);
  }
  return el('p.legend', {}, [...kinds.keys()].sort().map(kind => el('span', {},
    drawPiece({...kinds.get(kind), side: 'first', square: null}), kinds.get(kind).name)));
}
