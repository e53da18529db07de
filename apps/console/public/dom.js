export const byId = (id) => document.getElementById(id);

/** An element. Strings among its children become text, never markup; empty ones are left out. */
export function el(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

/** A bar that is filled to `share`, from 0 to 1. The page's CSP allows no style attribute. */
export function bar(share) {
  const filled = el('i', {});
  filled.style.width = `${share * 100}%`;
  return el('span', { class: 'bar' }, filled);
}
