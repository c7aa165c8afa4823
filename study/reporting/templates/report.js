function unfold(anchor) {
  const target = document.getElementById(decodeURIComponent(anchor.slice(1)));
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  target?.scrollIntoView();
}

async function copy(button) {
  const label = button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
    setTimeout(() => { button.textContent = label; }, 1500);
  } catch {
    // The browser refused the clipboard, so show the text ready to copy by hand.
    const box = Object.assign(document.createElement("textarea"), { value: button.dataset.copy });
    button.replaceWith(box);
    box.select();
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link) unfold(link.hash);
  const button = event.target.closest("[data-copy]");
  if (button) copy(button);
});
if (location.hash) unfold(location.hash);
