// Builds elements. A string is always a text node, so nothing from an event becomes markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value !== null && value !== false) node.setAttribute(name, value);
  }
  put(node, children);
  return node;
}

// Replaces a node's children. Lists are flattened, and null and false are left out.
export function put(node, ...children) {
  const present = child => child !== null && child !== false;
  node.replaceChildren(...children.flat(Infinity).filter(present));
}

// `spec` is a tag with any classes, such as 'span.badge'. A function among the attributes listens.
export function el(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split('.');
  const node = fill(document.createElement(tag), attributes, children);
  node.classList.add(...classes);
  return node;
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}
