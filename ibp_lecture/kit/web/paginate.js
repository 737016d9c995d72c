/* exported ibpPaginate */
"use strict";

// Turn a lesson's sections into slides in `stage`, by measuring what fits.
// Returns [{element, id, kind, section, heading, figure, optional}]. `figure` is the id of the section whose
// figure the slide shows, and `optional` names a derivation, hint or solution.
function ibpPaginate(sections, stage) {
  const SMALLEST_CODE = 0.8; // a listing shrinks this far before it is divided
  const MOST_UNDER_FIGURE = 190; // pixels of text
  const slides = [];
  let heading = null;

  function make(tag, className, ...children) {
    const element = document.createElement(tag);
    element.className = className;
    element.append(...children);
    return element;
  }

  function frame(kind, title) {
    const header = make("h2", "", ...(title?.cloneNode(true).childNodes ?? []));
    const flow = make("div", "flow");
    const body = make("div", "body", flow);
    const element = make("section", `slide ${kind}`, ...(title ? [header] : []), body);
    stage.append(element);
    return { element, body, flow };
  }

  function heightOf(blocks, flow) {
    flow.replaceChildren(...blocks);
    return flow.offsetHeight;
  }

  function shrinkUntil(fits, block, least = 0.2) {
    for (let zoom = Number(block.style.zoom || 1); !fits() && zoom > least; ) {
      zoom = Math.max(least, zoom - 0.02);
      block.style.zoom = zoom;
    }
    return fits();
  }

  // Where a block may be cut: between its items, or else between its sentences or words.
  function cutsIn(block) {
    const items = block.querySelectorAll(":scope > :is(li, p, .line, dt), :scope > tbody > tr");
    if (items.length > 1) {
      return [...items].slice(1).map((item) => ({
        place: [item.parentNode, [...item.parentNode.childNodes].indexOf(item)],
        natural: !item.matches(".line") || !item.previousSibling.textContent.trim(),
      }));
    }
    if (!block.matches("p")) return [];
    return [...block.childNodes]
      .filter((node) => node.nodeType === Node.TEXT_NODE)
      .flatMap((node) =>
        [...node.data.matchAll(/([.?!]?) (?=\S)/g)].map((gap) => ({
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
    const range = new Range();
    range.selectNodeContents(block);
    range.setStart(...cuts[costs.indexOf(Math.min(...costs))].place);
    const rest = block.cloneNode();
    if (block.tHead) rest.append(block.tHead.cloneNode(true));
    rest.append(range.extractContents());
    if (block.matches("ol")) rest.start = block.start + block.children.length;
    return [block, rest];
  }

  // The block as pieces, of which each fits a slide.
  function pieces(block, flow, room) {
    flow.replaceChildren(block);
    shrinkUntil(() => flow.scrollWidth <= flow.clientWidth, block);
    const fits = () => flow.offsetHeight <= room;
    const zoom = block.style.zoom;
    if (fits() || (block.matches("pre") && shrinkUntil(fits, block, SMALLEST_CODE))) return [block];
    block.style.zoom = zoom;
    const parts = halves(block);
    if (!parts) shrinkUntil(fits, block);
    return parts ? parts.flatMap((part) => pieces(part, flow, room)) : [block];
  }

  // A formula or a list stays with the sentence that leads into it, and with one that it runs into.
  function continues(block, before) {
    const unfinished = before.textContent.trim().endsWith(":") || /^[a-z]/.test(block.textContent);
    return block.matches(".formula, .printed, ul, ol") || (unfinished && !block.matches("pre"));
  }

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
  function divide(blocks, kind, title) {
    const { element, body, flow } = frame(kind, title);
    const room = body.clientHeight;
    const fitting = blocks.flatMap((block) => pieces(block, flow, room));
    const parts = units(fitting, flow, room);
    let groups = fill(parts, flow, room);
    for (let limit = room - 40; groups.length > 1 && limit > room / 2; limit -= 40) {
      const evener = fill(parts, flow, limit);
      if (evener.length > groups.length) break;
      groups = evener;
    }
    element.remove();
    return groups;
  }

  function slotFor(section) {
    return make("div", "slot", section.querySelector("figure > :first-child").cloneNode(true));
  }

  // The first words after a figure go under it, so that the class can look while it reads.
  function underFigure(blocks, kind, figure) {
    const { element, body, flow } = frame(`${kind} under-figure`, heading);
    const short = heightOf(blocks, flow) <= MOST_UNDER_FIGURE;
    if (short && flow.scrollWidth <= flow.clientWidth) {
      body.prepend(slotFor(figure));
      return element;
    }
    element.remove();
    return null;
  }

  let figure = null; // the section of the figure that was on the last slide
  for (const section of sections) {
    const kind = section.dataset.kind;
    const add = (element, more) => {
      const part = slides.filter((slide) => slide.section === section).length;
      const id = part ? `${section.id}.${part + 1}` : section.id;
      slides.push({ element, id, kind, section, heading, ...more });
    };
    if (kind === "reading") continue;
    if (kind === "figure") {
      const { element, body } = frame(kind, heading);
      body.replaceChildren(slotFor(section));
      add(element, { figure: section.id });
      figure = section;
      continue;
    }

    const copy = section.cloneNode(true);
    copy.querySelectorAll(".for-readers").forEach((block) => block.remove());
    copy.querySelectorAll("details").forEach((fold) => (fold.open = true));
    copy.querySelectorAll("[tabindex]").forEach((block) => block.removeAttribute("tabindex"));
    const blocks = [...(kind === "optional" ? copy.firstElementChild : copy).children];
    const summary = kind === "optional" ? blocks.shift() : null;
    if (kind === "title" || (!summary && blocks[0]?.matches("h2, h3, h4, h5, h6"))) {
      heading = kind === "title" ? null : blocks.shift();
      figure = null;
    }
    if (!blocks.length) continue;

    if (figure && ["notice", "text"].includes(kind)) {
      const opening = blocks[1] && continues(blocks[1], blocks[0]) ? blocks : [blocks[0]];
      const element = underFigure(blocks, kind, figure) ?? underFigure(opening, kind, figure);
      if (element) {
        add(element, { figure: figure.id });
        blocks.splice(0, element.querySelector(".flow").children.length);
      }
    }
    if (!summary) figure = null;
    for (const group of divide(blocks, kind, summary ?? heading)) {
      const { element, flow } = frame(kind, summary ?? heading);
      flow.append(...group);
      add(element, { optional: summary?.textContent.trim() });
    }
  }
  return slides;
}
