// One session or Conclusion: fetches its story, draws it, and follows it while it can change.
import {el, put} from './dom.js';
import {drawGame} from './game.js';
import {subscribe} from './relay.js';
import {drawConclusions, drawFacts, drawVerdict} from './verdict.js';
import {notice, sentence} from './words.js';

const UNSETTLED_MS = 3000; // not every judgement is announced on the feed
const GATHER_MS = 250;

function drawStory(main, story, view) {
  const game = story.start && drawGame(story, view);
  put(main, el('div.session', {},
    drawVerdict(story.judgement, story),
    game ? game.table : notice('The game cannot be shown', sentence(story.obstacle)),
    el('div.details', {}, game && [game.moves, game.skipped], drawConclusions(story),
      drawFacts(story))));
  if (game) game.draw();
  return game ? game.controls : [];
}

function onKey(event, controls) {
  const control = controls.find(({key}) => key === event.key);
  if (!control || event.target.matches('input') || event.altKey || event.ctrlKey || event.metaKey) {
    return;
  }
  event.preventDefault();
  control.act();
}

async function showPruned(main, id, signal) {
  const judgement = await (await fetch(`judgement/${id}`, {signal})).json();
  put(main, el('div.session', {}, judgement.error ? null : drawVerdict(judgement, null),
    notice('The moves are no longer kept',
      'The operator has pruned this session’s events. Its judgements stand.')));
}

// Resolves to false when the daemon knows no such id.
export function showSession(main, id, signal) {
  const view = {length: Infinity, bottom: 'first'};
  let controls = [];
  let shown = null;
  let timer = null;
  document.addEventListener('keydown', event => onKey(event, controls), {signal});
  signal.addEventListener('abort', () => clearTimeout(timer));

  function refreshIn(ms) {
    if (timer !== null) return;
    timer = setTimeout(() => {
      timer = null;
      refresh();
    }, ms);
  }

  function show(text) {
    const story = JSON.parse(text);
    if (shown === null) {
      subscribe([{'#e': [story.session], limit: 0}, {'#E': [story.session], limit: 0}], signal,
        () => refreshIn(GATHER_MS));
    }
    if (text !== shown) controls = drawStory(main, story, view);
    shown = text;
    if (story.judgement && story.judgement.state === 'pending') refreshIn(UNSETTLED_MS);
  }

  async function refresh() {
    try {
      const response = await fetch(`story/${id}`, {signal});
      if (response.status === 404) return false;
      if (response.status === 410) await showPruned(main, id, signal);
      else if (response.ok) show(await response.text());
      else throw new Error((await response.json()).error);
    } catch (error) {
      if (signal.aborted) return true;
      if (shown === null) put(main, notice('No answer yet', sentence(error.message)));
      refreshIn(UNSETTLED_MS);
    }
    return true;
  }

  return refresh();
}
