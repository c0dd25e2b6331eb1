// How a judgement is named and coloured. Only a lie is red.
import {badge} from './words.js';

const LOOKS = {
  valid: {tone: 'valid', label: 'confirmed', headline: 'The claim is correct'},
  pending: {tone: 'pending', label: 'being checked', headline: 'No verdict yet'},
  lie: {tone: 'lie', label: 'false claim', headline: 'The claim does not stand'},
  blameless: {
    tone: 'blameless', label: 'no fault', headline: 'The claim does not count',
    note: 'Nobody is accused. The claim has no effect, and no notice is published about it.',
  },
  outage: {
    tone: 'unknown', label: 'relay outage', headline: 'The relay was out of service',
    note: 'Nobody is accused, and no result is published.',
  },
  unwatched: {
    tone: 'unknown', label: 'moves may be missing', headline: 'A move may have been deleted',
    note: 'This validator cannot know. Nobody is accused, and no result is published.',
  },
  unverifiable: {
    tone: 'unknown', label: 'cannot be checked', headline: 'This validator cannot know',
    note: 'Nobody is accused, and no result is published.',
  },
};

export function lookOf({state, reason, at_fault: atFault}) {
  if (state === 'invalid') return atFault ? LOOKS.lie : LOOKS.blameless;
  if (reason === 'relay_outage') return LOOKS.outage;
  if (reason === 'unwatched') return LOOKS.unwatched;
  return LOOKS[state];
}

// The rules read any claim in an unfinished game as giving up. To show that as their verdict would
// tell the other player that he has won.
export const messageOf = ({message}) => message.replace(
  /but at the cutoff the rules give resignation \d+-\d+/, 'but the game was not over');

export function judgementBadge(judgement) {
  const {tone, label} = lookOf(judgement);
  return badge(tone, label);
}
