// What the window shows while it has no daemon. The reason comes in the link.

const reason = new URLSearchParams(location.search);
const message = reason.get("message");

if (message) {
  document.querySelector("h1").textContent = message;
  const parts = (reason.get("hint") ?? "").split("`").map((text, index) => {
    const isCommand = index % 2 === 1;
    return isCommand ? Object.assign(document.createElement("code"), { textContent: text }) : text;
  });
  document.querySelector("p").append(...parts);
  document.querySelector("main").hidden = false;
  document.querySelector("button").addEventListener("click", () => window.loomNative.connect());
}
