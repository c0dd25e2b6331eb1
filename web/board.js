// One position as the daemon sent it: the board, and each player's hand and clock.
import {el} from './dom.js';
import {drawPiece, emblem} from './pieces.js';
import {duration, playerLink, words} from './words.js';

function squares(position, move, bottom) {
  const pieces = new Map(position.board.map(piece => [piece.square, piece]));
  return Array.from({length: 64}, (_, index) => {
    const [row, column] = [index >> 3, index & 7];
    const [file, rank] = bottom === 'first' ? [column, 7 - row] : [7 - column, row];
    const name = 'abcdefgh'[file] + (rank + 1);
    const piece = pieces.get(name);
    const marks = [
      (file + rank) % 2 === 0 && 'dark',
      move && [move.from, move.to].includes(name) && 'moved',
      piece && piece.in_check && 'check',
    ];
    return el('div.square', {
      class: marks.filter(Boolean).join(' '),
      'data-square': name,
      'data-file': row === 7 && name[0],
      'data-rank': column === 0 && name[1],
    }, piece ? drawPiece(piece, piece.side !== bottom) : null);
  });
}

function player(players, position, seat) {
  const held = piece => el('span.held', {}, drawPiece(piece),
    piece.count > 1 && el('b', {}, String(piece.count)));
  return el('div.player', {'data-seat': seat},
    el('span.who', {}, playerLink(players[seat].pubkey),
      el('small', {}, `${seat} · ${words(players[seat].variant)}`)),
    el('span.hand', {'aria-label': 'In hand'}, position.hands[seat].map(held)),
    el('span.clock', {class: position.turn === seat && 'running', title: 'Time left'},
      duration(position.clocks[seat])));
}

// `move` led to the position, or is null. `bottom` is the seat nearest the viewer.
export function drawPosition(players, position, move, bottom) {
  const side = seat => el('div.seat', {}, emblem(players[seat].variant, seat),
    player(players, position, seat));
  return [
    side(bottom === 'first' ? 'second' : 'first'),
    el('div.board', {role: 'group', 'aria-label': 'Board'}, squares(position, move, bottom)),
    side(bottom),
  ];
}

// Names the lettered pieces that appear in these positions.
export function drawLegend(positions) {
  const kinds = new Map();
  for (const piece of positions.flatMap(position => position.board)) {
    if (piece.variant !== 'chess') kinds.set(`${piece.variant} ${piece.name}`, piece);
  }
  return el('p.legend', {}, [...kinds.keys()].sort().map(kind => el('span', {},
    drawPiece({...kinds.get(kind), side: 'first', square: null}), kinds.get(kind).name)));
}
