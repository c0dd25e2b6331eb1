// What the views work out from a story, whose members docs/story.md describes.
import {now, staleness} from './live.js';
import {SEATS} from './words.js';

// Gives each position its whole board: the daemon sends only the squares that a move changed.
export function completed(story) {
  if (!story.start) return story;
  let {board} = story.start;
  for (const {position} of story.half_moves) {
    const changed = [...position.emptied, ...position.board.map(piece => piece.square)];
    board = [...board.filter(piece => !changed.includes(piece.square)), ...position.board];
    position.board = board;
  }
  return {...story, positions: [story.start, ...story.half_moves.map(move => move.position)]};
}

// How many half-moves had been played by then. A premove is played when its turn comes.
export function lengthAt(story, time) {
  const later = story.half_moves.findIndex(move => move.timing > time);
  return later < 0 ? story.half_moves.length : later;
}

export const isOpen = story => story.game !== null && story.game.verdict === null;

// A validator that cannot judge a claim cannot say that the game went on past it either.
export const isInDoubt = story => story.conclusions.some(claim => claim.state === 'unverifiable');

// For a story or a game in a list. Undefined for a stranger.
export const seatOf = ({players}, pubkey) =>
  SEATS.find(seat => players && players[seat].pubkey === pubkey);

// Times are whole seconds, and a move in the deadline's own second is in time. A page that may
// have missed a move cannot say that a flag fell.
export function flagHasFallen(story) {
  if (!story.clock) return false;
  if (!isOpen(story)) return story.game.verdict.status === 'timeout';
  return now() >= story.clock.deadline + 1 && !staleness() && !isInDoubt(story);
}
