// Builds elements. A string is always a text node, so nothing from an event becomes markup.

const HANDLERS = ['onclick', 'onchange'];

const present = children =>
  children.flat(Infinity).filter(child => child !== null && child !== undefined && child !== false);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) node[name] = value;
    else if (present([value]).length > 0) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

// `spec` is a tag with any classes, such as 'span.badge'. Lists of children are flattened, and
// null, undefined and false are left out, as are attributes with those values.
export function el(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split('.');
  const node = fill(document.createElement(tag), attributes, children);
  if (classes.length > 0) node.classList.add(...classes);
  return node;
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

const keyOf = node => `${node.nodeName} ${node.id || (node.dataset && node.dataset.key) || ''}`;

function update(node, model) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== model.data) node.data = model.data;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const {name, value} of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  for (const name of HANDLERS) node[name] = model[name];
  const chosen = node.matches('select, input:not(:focus)') && model.value;
  match(node, [...model.childNodes]);
  if (chosen !== false && chosen !== node.value) node.value = chosen;
}

function match(parent, models) {
  const old = new Map();
  for (const node of parent.childNodes) {
    if (!old.has(keyOf(node))) old.set(keyOf(node), []);
    old.get(keyOf(node)).push(node);
  }
  const nodes = models.map(model => {
    const node = (old.get(keyOf(model)) || []).shift();
    if (node) update(node, model);
    return node || model;
  });
  for (const node of [...old.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

// Gives a node these children by changing those that it has, so that the keyboard's focus, the
// selection and scrolling outlast a move. An id or a data-key says which element is which.
export function put(node, ...children) {
  const focused = document.activeElement;
  match(node, [...el('div', {}, children).childNodes]);
  if (focused !== document.activeElement) focused.focus({preventScroll: true});
}
