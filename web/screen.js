// What is on the screen: one view, which is drawn afresh whenever something that it shows changes.
import {put} from './dom.js';

const main = document.querySelector('main');
let view = null;
let site = 'Sanki';
let timer = null;

// A view is a function that gives {title, body}, and maybe `drawn`, to be called afterwards.
export function show(next) {
  view = next;
  draw();
}

export function draw() {
  clearTimeout(timer);
  timer = null;
  const {title, body, drawn} = view();
  document.title = `${title} · ${site}`;
  put(main, body);
  if (drawn) drawn();
}

// For news from the daemon, of which several pieces may come at once.
export function drawSoon() {
  if (timer === null) timer = setTimeout(draw);
}

export function nameSite(name) {
  site = name;
  drawSoon();
}
