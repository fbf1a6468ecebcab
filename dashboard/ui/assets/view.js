// The browser's side of the view: it reports Back, links and new data, and writes the history as told.
// Mounted twice: before the page is drawn, and after it with the address as the page has completed it.
const POLL_MS = 2000;
const LOST_AFTER_MS = 5000;

export default function ({ data, setStateValue }) {
  const tab = (window.rewardboardTab ??= start(data));
  if (!data.drawn) tab.send = () => setStateValue("report", { ...tab.report });
  if (data.session !== tab.report.session) {
    // The server knows only the address that the tab opened at: it has restarted, or Back came before this script.
    tab.report.session = data.session;
    tab.serial = 0;
    return returned(tab);
  }
  if (data.serial <= tab.serial) return;
  tab.serial = data.serial;
  tab.unheardSince = null;
  tab.version = data.drawn ? data.version : null;
  if (data.visit === tab.report.visit) {
    const from = location.pathname;
    data.entries.slice(tab.entries - 1).forEach((address, at) => (at ? tab.push : tab.replace)(null, "", address));
    tab.entries = data.entries.length;
    if (location.pathname !== from) document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
  }
  if (data.download && data.download.id !== tab.downloaded) download(tab, data.download);
  const isCurrent = data.drawn && data.visit === tab.report.visit && data.link === tab.report.link;
  document.body.dataset.view = isCurrent ? "drawn" : "drawing";
}

function start(data) {
  loadPlotly(data.plotly);
  const hasMoved = location.href !== performance.getEntriesByType("navigation")[0]?.name;
  const tab = { report: { session: hasMoved ? null : data.session, visit: 0, link: 0, news: 0 }, serial: 0, entries: 1 };

  // Streamlit would add entries of its own, from an address and a page that may be out of date.
  tab.push = history.pushState.bind(history);
  tab.replace = history.replaceState.bind(history);
  history.pushState = history.replaceState = () => {};
  const onReturn = (event) => {
    event.stopImmediatePropagation();
    returned(tab);
  };
  addEventListener("popstate", onReturn, { capture: true });

  const ownLink = ({ target }) => {
    const link = target.closest?.("a.rb-link");
    return link?.origin === location.origin && !link.target ? link : null;
  };
  document.addEventListener("click", (event) => {
    const link = ownLink(event);
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (event.detail > 1) return;
    report(tab, { link: tab.report.link + 1, to: link.pathname + link.search, sidebar: !!link.closest(".rb-nav") });
  });
  // A link that is opened in another tab, or copied, keeps the unsaved settings too.
  document.addEventListener("pointerdown", (event) => {
    const link = ownLink(event);
    if (!link || !(event.button || event.ctrlKey || event.metaKey || event.shiftKey)) return;
    const [here, there] = [new URLSearchParams(location.search), new URL(link.href)];
    for (const name of data.edits) if (here.has(name)) there.searchParams.set(name, here.get(name));
    link.href = there;
  });
  poll(tab, data.poll);
  return tab;
}

function returned(tab) {
  tab.entries = 1;
  report(tab, { visit: tab.report.visit + 1, at: location.pathname + location.search, to: null });
}

function report(tab, change) {
  Object.assign(tab.report, change);
  document.body.dataset.view = "drawing";
  tab.version = null;
  tab.unheardSince = Date.now();
  tab.send();
}

function download(tab, { id, name, text }) {
  tab.downloaded = id;
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([text])), download: name }).click();
}

// Asks only between drawings, or a log that grows faster than the page draws would never be shown.
async function poll(tab, address) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const shown = tab.version;
    if ((shown === null && !seemsLost(tab)) || document.hidden) continue;
    const latest = await fetch(address).then((response) => response.json()).catch(() => shown);
    const isNews = shown !== null && latest !== shown && tab.version === shown;
    if (isNews || (latest !== null && seemsLost(tab))) report(tab, { news: tab.report.news + 1 });
  }
}

// Streamlit drops a report that is sent while it is disconnected, and draws nothing when it reconnects.
function seemsLost(tab) {
  return !!tab.unheardSince && Date.now() - tab.unheardSince > LOST_AFTER_MS;
}
