// The address says all that is shown, so that Back, a reload and a shared link show it again:
// #/NAME?SETTING=VALUE&…

export function address() {
  const [name, settings] = location.hash.replace(/^#\/?/, '').split('?');
  return {name, settings: Object.fromEntries(new URLSearchParams(settings))};
}

// Empty settings are left out.
export function queryOf(settings) {
  const given = Object.entries(settings).filter(([, value]) => value || value === 0);
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

export const linkTo = (name, settings = {}) => `#/${name}${queryOf(settings)}`;

// Browsers refuse to rewrite an address many times a second, as a held arrow key would.
const REWRITE_MS = 350;
let rewritten = 0;
let timer = null;
window.addEventListener('hashchange', () => clearTimeout(timer));

// Changes the address in place, with no new entry in the history.
export function remember(settings) {
  const rewrite = () => {
    rewritten = Date.now();
    history.replaceState(history.state, '', linkTo(address().name, settings));
  };
  clearTimeout(timer);
  if (Date.now() - rewritten >= REWRITE_MS) rewrite();
  else timer = setTimeout(rewrite, REWRITE_MS);
}

// Lists are fetched after Back, too late for the browser to scroll them to where they were.
document.addEventListener('click', event => {
  if (event.target.closest('a')) history.replaceState({scrollY}, '');
});

export function restoreScrolling() {
  if (history.state) scrollTo(0, history.state.scrollY);
}
