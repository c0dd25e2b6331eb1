// A list that the daemon gives in pages, kept up to date.
import {queryOf} from './address.js';
import {get} from './daemon.js';
import {el} from './dom.js';
import {listen, revision} from './live.js';
import {drawSoon} from './screen.js';
import {sentence} from './words.js';

const PAGE_MAX = 500;
const ROWS_MAX = 5000;
// The daemon's lists trail its news by a moment, and a flag falls without any.
const FETCHES_A_CHANGE = 2;
const QUIET_PULSES_MAX = 15;

// `path` is also the name of the answer's list. One row too many shows that there are more.
async function fetchRows(path, filters, size) {
  const rows = [];
  let after = null;
  do {
    const limit = Math.min(size + 1 - rows.length, PAGE_MAX);
    const page = await get(path + queryOf({...filters, limit, after}));
    rows.push(...page[path]);
    after = page.next;
  } while (after && rows.length <= size);
  return {rows: rows.slice(0, size), hasMore: rows.length > size && size < ROWS_MAX};
}

export class List {
  // `size` is how many rows to begin with, and `step` how many each "Show more" adds.
  constructor(path, filters, {size, step}, signal) {
    Object.assign(this, {path, filters, step, rows: null, error: null, hasMore: false});
    this.size = Math.min(Math.max(parseInt(size, 10) || 0, step), ROWS_MAX);
    this.fetches = 0;
    this.owed = FETCHES_A_CHANGE;
    let seen = revision();
    let pulses = 0;
    listen(() => {
      if (revision() !== seen) this.expectChange();
      seen = revision();
      const due = this.owed > 0 || this.error || ++pulses % QUIET_PULSES_MAX === 0;
      if (seen !== null && due && !this.busy) this.refresh();
    }, signal);
    this.refresh();
  }

  expectChange() {
    this.owed = FETCHES_A_CHANGE;
  }

  async refresh() {
    const fetch = ++this.fetches;
    this.busy = true;
    this.owed--;
    const outcome = await fetchRows(this.path, this.filters, this.size)
      .then(fetched => ({...fetched, error: null}), error => ({error: error.message}));
    if (fetch !== this.fetches) return;
    Object.assign(this, outcome, {busy: false});
    drawSoon();
  }

  get answered() {
    return this.rows !== null || this.error !== null;
  }

  // The last "Show more" stays in place while it has the focus, which would otherwise be lost.
  drawFoot(id, empty, onGrowth) {
    const grow = () => {
      if (!this.hasMore) return;
      this.size = Math.min(this.size + this.step, ROWS_MAX);
      onGrowth(this.size);
      this.refresh();
    };
    const button = `more-${id}`;
    return el('p.foot', {},
      this.error && el('span.warning', {}, `${sentence(this.error)} This page keeps trying.`),
      !this.answered && 'Loading…',
      !this.error && this.rows && this.rows.length === 0 && empty,
      (this.hasMore || document.activeElement.id === button) &&
        el('button', {id: button, onclick: grow, 'aria-disabled': String(!this.hasMore)},
          this.hasMore ? 'Show more' : 'That is all'));
  }
}
