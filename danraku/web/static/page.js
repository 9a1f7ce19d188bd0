// Keys for review, ranges of lines, and dropping a file. Every page works without it.

const main = document.querySelector("main");
let leaving = false;
addEventListener("pageshow", () => (leaving = false));

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || !/^[a-z0-9]$/i.test(event.key)) return;
  const target = main.querySelector(`[aria-keyshortcuts="${event.key.toUpperCase()}"]`);
  // A second key on the same page would overrule the first.
  if (target?.querySelector("kbd") && !leaving) {
    leaving = true;
    target.click();
  }
});

const lines = [...main.querySelectorAll("input[name=line]")];
let lastChosen;
for (const [index, line] of lines.entries()) {
  line.parentElement.addEventListener("click", (event) => {
    // Browsers take Shift and a click on a label for selecting text, and leave its box alone.
    if (event.shiftKey && lastChosen !== undefined) {
      if (event.target !== line) event.preventDefault();
      for (const each of lines.slice(Math.min(index, lastChosen), Math.max(index, lastChosen) + 1)) each.checked = true;
      getSelection().removeAllRanges();
    }
    lastChosen = index;
  });
  line.addEventListener("keydown", (event) => {
    const next = { ArrowUp: lines[index - 1], ArrowDown: lines[index + 1], Enter: main.querySelector(".zones button") };
    if (!next[event.key]) return;
    event.preventDefault();
    if (event.key === "Enter") line.checked = true;
    next[event.key].focus();
  });
}

const paste = document.getElementById("paste");
if (paste) {
  const file = paste.elements.file;
  file.addEventListener("change", () => paste.submit());
  addEventListener("pageshow", () => (file.value = ""));
  for (const kind of ["dragover", "dragleave", "drop"]) {
    addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      paste.classList.toggle("dropping", kind === "dragover");
      if (kind === "drop") {
        file.files = event.dataTransfer.files;
        paste.submit();
      }
    });
  }
}
