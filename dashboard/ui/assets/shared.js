// Comes before every component's own script, since components may start in any order.
function loadPlotly(address) {
  return (window.rewardboardPlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: address });
    script.onload = () => resolve(window.Plotly);
    script.onerror = (error) => {
      window.rewardboardPlotly = null; // the next chart tries again
      reject(error);
    };
    document.head.append(script);
  }));
}
