// What reviewing needs of the browser: one act for a double click, keys for the queue, the reviewer's name.
const DOUBLE_CLICK_MS = 350;
const KEYS = { y: "confirmed", x: "rejected", u: "undo", j: "next", k: "previous" };

export default function ({ data }) {
  if (window.rewardboardReviewing) return;
  window.rewardboardReviewing = true;

  // By the second click the page may have put another incident's button under the pointer.
  let last = { timeStamp: -Infinity };
  const onClick = (event) => {
    if (!event.detail || !event.target.closest('[class*="st-key-act-"] button')) return;
    const isNear = Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < 5;
    if (event.detail > 1 || (isNear && event.timeStamp - last.timeStamp < DOUBLE_CLICK_MS)) {
      event.stopImmediatePropagation();
      event.preventDefault();
    } else last = event;
  };
  addEventListener("click", onClick, { capture: true });

  addEventListener("keydown", (event) => {
    const isTyping = event.target.closest?.("input, textarea, [role=listbox], [data-testid=stPopoverBody]");
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const act = KEYS[event.key.toLowerCase()];
    const buttons = act ? [...document.querySelectorAll(`.st-key-incident [class*="st-key-act-${act}-"] button`)] : [];
    // The last undo is that of the verdict just given, where the queue has moved on.
    const button = buttons.filter((each) => each.offsetParent).at(act === "undo" ? -1 : 0);
    button?.click();
    button?.scrollIntoView({ block: "nearest" });
  });

  addEventListener("input", ({ target }) => {
    if (!target.closest(".st-key-reviewer")) return;
    document.cookie = `${data.cookie}=${encodeURIComponent(target.value)}; max-age=31536000; path=/; samesite=strict`;
  });
}
