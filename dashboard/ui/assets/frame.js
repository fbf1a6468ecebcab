// Page-wide behaviour: start fetching plotly.js early, and follow our own links without a reload.
export default function ({ data }) {
  loadPlotly(data.plotly);

  document.onclick = (event) => {
    const link = event.target.closest?.("a.rb-link");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    navigate(link.href);
  };
  if (data.destination && data.destination !== window.rewardboardDestination) navigate(data.destination);
  window.rewardboardDestination = data.destination;
}

function navigate(address) {
  const from = location.pathname;
  history.pushState({}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
  if (location.pathname !== from) document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
}
