/* exported ibpFitting */
"use strict";

// Share blocks out among slides. Each function measures in `flow`, the text box of an empty slide.
const ibpFitting = (function () {
  const SMALLEST = { code: 22, prose: 24 }; // pixels; what still does not fit is divided

  function heightOf(blocks, flow) {
    flow.replaceChildren(...blocks);
    return flow.offsetHeight;
  }

  function within(room, blocks, flow) {
    return heightOf(blocks, flow) <= room && flow.scrollWidth <= flow.clientWidth;
  }

  function shrinkUntil(fits, block, pixels = 1) {
    const least = pixels / parseFloat(getComputedStyle(block).fontSize);
    for (let zoom = Number(block.style.zoom || 1); !fits() && zoom > least; ) {
      zoom = Math.max(least, zoom - 0.02);
      block.style.zoom = zoom;
    }
    return fits();
  }

  // Where a block may be cut: between its items, or else between its sentences or words.
  function cutsIn(block) {
    const ITEMS = "li, p, .line:not(.preamble), dt, ul, ol, table, div, blockquote, pre";
    const items = [...block.querySelectorAll(`:scope > :is(${ITEMS}), :scope > tbody > tr`)];
    if (items.length > 1) {
      return items.slice(1).map((item) => ({
        place: [item.parentNode, [...item.parentNode.childNodes].indexOf(item)],
        natural: !item.matches(".line") || !item.previousSibling.textContent.trim(),
      }));
    }
    if (items.length) return cutsIn(items[0]);
    return [...block.childNodes]
      .filter((node) => node.nodeType === Node.TEXT_NODE)
      .flatMap((node) =>
        [...node.data.matchAll(/(?<=\S)([.?!]?) (?=\S)/g)].map((gap) => ({
          place: [node, gap.index + gap[0].length],
          natural: Boolean(gap[1]),
        })),
      );
  }

  function halves(block) {
    const cuts = cutsIn(block);
    if (!cuts.length) return null;
    const cost = (cut, index) => Math.abs((index + 0.5) / cuts.length - 0.5) - 0.2 * cut.natural;
    const costs = cuts.map(cost);
    const [node, offset] = cuts[costs.indexOf(Math.min(...costs))].place;
    const range = new Range();
    range.selectNodeContents(block);
    range.setStart(node, offset);
    const rest = block.cloneNode();
    rest.append(range.extractContents());

    // Each element that was cut through goes on where it left off.
    const cutThrough = [];
    for (let part = node; block.contains(part); part = part.parentNode) cutThrough.unshift(part);
    let sequel = rest;
    for (const part of cutThrough) {
      const inner = sequel.firstChild;
      if (part.tHead) sequel.prepend(part.tHead.cloneNode(true));
      if (part.nodeName === "OL") sequel.start = part.start + part.children.length - (part !== node);
      if (part.nodeName === "LI") sequel.style.listStyle = "none";
      sequel = inner;
    }
    return [block, rest];
  }

  // The columns of `table`, shared among as few tables as `fits` allows. Each keeps the rows' labels.
  function byColumns(table, fits) {
    const columnOf = new Map(); // the first column of each cell
    const freeFrom = []; // for each column, the first row that no cell above reaches into
    for (const [index, row] of [...table.rows].entries()) {
      let column = 0;
      for (const cell of row.cells) {
        while (freeFrom[column] > index) column++;
        columnOf.set(cell, column);
        for (let k = 0; k < cell.colSpan; k++) freeFrom[column++] = index + cell.rowSpan;
      }
    }
    const labels = Math.max(1, columnOf.get(table.querySelector("td")) ?? 1);

    function part(from, to) {
      const copy = table.cloneNode(true);
      const cells = [...copy.rows].flatMap((row) => [...row.cells]);
      for (const [index, first] of [...columnOf.values()].entries()) {
        const spanned = Array.from({ length: cells[index].colSpan }, (_, k) => first + k);
        const kept = spanned.filter((column) => column < labels || (from <= column && column < to));
        if (kept.length) cells[index].colSpan = kept.length;
        else cells[index].remove();
      }
      return copy;
    }

    const parts = [];
    for (let from = labels, to = from + 1; from < freeFrom.length; from = to++) {
      while (to < freeFrom.length && fits(part(from, to + 1))) to++;
      parts.push(part(from, to));
    }
    return parts;
  }

  // The block as pieces, of which each fits a slide.
  function pieces(block, flow, room) {
    const narrow = () => flow.scrollWidth <= flow.clientWidth;
    const low = () => flow.offsetHeight <= room;
    const isCode = block.matches("pre");
    flow.replaceChildren(block);
    const table = block.matches("table") ? block : block.querySelector("table");
    const isTable = table?.textContent.trim() === block.textContent.trim(); // perhaps in a box
    if (isTable && !shrinkUntil(narrow, block, SMALLEST.prose)) {
      const parts = byColumns(table, (part) => within(Infinity, [part], flow));
      if (parts.length > 1) return parts.flatMap((part) => pieces(part, flow, room));
      flow.replaceChildren(block);
    }
    if (isCode && !shrinkUntil(narrow, block, SMALLEST.code)) block.classList.add("wrapped");
    shrinkUntil(narrow, block);
    const zoom = block.style.zoom;
    if (low() || (isCode && shrinkUntil(low, block, SMALLEST.code))) return [block];
    block.style.zoom = zoom;
    const parts = halves(block);
    if (!parts) shrinkUntil(low, block);
    return parts ? parts.flatMap((part) => pieces(part, flow, room)) : [block];
  }

  // A formula or a list stays with the sentence that leads into it, and with one that it runs into.
  function continues(block, before) {
    const unfinished = before.textContent.trim().endsWith(":") || /^[a-z]/.test(block.innerHTML);
    return block.matches(".formula, .printed, ul, ol") || (unfinished && !block.matches("pre"));
  }

  // Runs of blocks that belong together, and are no higher than `room`.
  function units(blocks, flow, room) {
    const found = [];
    for (const block of blocks) {
      const last = found.at(-1);
      const belongs = last && continues(block, last.at(-1));
      if (belongs && heightOf([...last, block], flow) <= room) last.push(block);
      else found.push([block]);
    }
    return found;
  }

  function fill(parts, flow, limit) {
    const groups = [];
    for (const part of parts) {
      const last = groups.at(-1);
      if (last && heightOf([...last, ...part], flow) <= limit) last.push(...part);
      else groups.push([...part]);
    }
    return groups;
  }

  // As few slides as the blocks need, filled as evenly as they can be.
  function divide(blocks, flow, room) {
    if (blocks.length && within(room, blocks, flow)) return [blocks];
    const fitting = blocks.flatMap((block) => pieces(block, flow, room));
    const parts = units(fitting, flow, room);
    let groups = fill(parts, flow, room);
    for (let limit = room - 40; groups.length > 1 && limit > room / 2; limit -= 40) {
      const evener = fill(parts, flow, limit);
      if (evener.length > groups.length) break;
      groups = evener;
    }
    return groups;
  }

  // Whether all the blocks fit one slide, if need be in smaller type. If not, they are as they were.
  function squeeze(blocks, flow, room) {
    const smallest = Math.min(...blocks.map((block) => parseFloat(getComputedStyle(block).fontSize)));
    for (let zoom = 1; zoom * smallest >= SMALLEST.prose; zoom -= 0.02) {
      for (const block of blocks) block.style.zoom = zoom;
      if (within(room, blocks, flow)) return true;
    }
    for (const block of blocks) block.style.zoom = "";
    return false;
  }

  return { within, units, fill, divide, squeeze };
})();
