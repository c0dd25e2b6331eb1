// The players' clocks, of which one may be running.
import {el} from './dom.js';
import {now, staleness} from './live.js';
import {drawSoon} from './screen.js';
import {flagHasFallen, isInDoubt, isOpen} from './story.js';
import {duration} from './words.js';

const TICK_MS = 200;

const timeLeft = (deadline, allowed) => Math.min(Math.max(Math.ceil(deadline - now()), 0), allowed);

setInterval(() => {
  for (const clock of document.querySelectorAll('.clock[data-deadline]')) {
    const [deadline, allowed] = [Number(clock.dataset.deadline), Number(clock.dataset.allowed)];
    const text = duration(timeLeft(deadline, allowed));
    if (clock.firstChild.data !== text) clock.firstChild.data = text;
    if (now() >= deadline + 1 && !staleness()) drawSoon();
  }
}, TICK_MS);

// A seat's clock after `length` half-moves.
export function drawClock(story, length, seat) {
  const position = story.positions[length];
  const isLast = length === story.half_moves.length;
  const {clock} = story;
  if (isLast && clock && clock.seat === seat && flagHasFallen(story)) {
    return el('span.clock.flagged', {title: 'Out of time'}, duration(0), el('b', {}, 'flag fell'));
  }
  if (isLast && isOpen(story) && !isInDoubt(story) && clock.seat === seat) {
    const {deadline, allowed} = clock;
    return el('span.clock.running', {
      class: staleness() && 'stale', title: 'Time left', role: 'timer',
      'data-deadline': deadline, 'data-allowed': allowed,
    }, duration(timeLeft(deadline, allowed)));
  }
  return el('span.clock', {class: !isLast && position.turn === seat && 'turn', title: 'Time left'},
    duration((isLast ? story.clocks_at_cutoff : position.clocks)[seat]));
}
