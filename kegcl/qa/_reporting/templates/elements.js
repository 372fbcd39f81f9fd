// Building the document. Strings become text nodes, and nothing is ever parsed as HTML.

const byId = (id) => document.getElementById(id);
const pageData = () => JSON.parse(byId("data").textContent);
const percent = (share) => `${(100 * share).toFixed(1)}%`;

function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function button(text, action, className = "") {
  const made = element("button", className, text);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

const quoted = (text) => ["“", element("bdi", "", text), "”"];

