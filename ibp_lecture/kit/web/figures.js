/* global ibpPlayer */
/* exported ibpMount */
"use strict";

// Put a player in place of the picture in `figure`, which stays for printing.
function ibpMount(figure, sourceFor) {
  const spec = JSON.parse(figure.dataset.player);
  const first = { ...spec.first, url: figure.querySelector("img").getAttribute("src") };
  return ibpPlayer(figure, { ...spec, first }, sourceFor(spec));
}
