/* global ibpOverview, ibpPaginate, ibpSteps, ibpTypeset */
/* exported ibpDeck */
"use strict";

// Show the sections of <main> as slides. Resolves to {layOut, refresh, press}: `layOut(change)` makes
// a change to them, `refresh` follows a figure that has come to life or died, and `press` takes the
// keys that a frame inside the page receives.
async function ibpDeck() {
  const [WIDTH, HEIGHT, TALLEST] = [1280, 720, 960]; // the deck is scaled from these to the screen
  const byId = (id) => document.getElementById(id);
  const [deck, stage, overview] = ["deck", "slides", "overview"].map(byId);
  let slides = [];
  let current = null;
  let step = 0; // within the current slide: see steps.js
  let borrowed = null; // the figure on show, and the section that it came from

  function fitScreen() {
    const scale = Math.min(innerWidth / WIDTH, innerHeight / HEIGHT);
    deck.style.setProperty("--scale", scale);
    deck.style.setProperty("--height", `${Math.min(TALLEST, innerHeight / scale)}px`);
  }

  // The picture takes whatever height its controls leave.
  function fitFigure() {
    const picture = borrowed?.figure.querySelector(".ibp-figure img");
    if (!picture) return;
    const { figure } = borrowed;
    const room = figure.parentNode.clientHeight - (figure.offsetHeight - picture.offsetHeight);
    figure.style.setProperty("--room", `${Math.max(room - 1, 100)}px`);
  }
  const resizes = new ResizeObserver(() => requestAnimationFrame(fitFigure));

  // An ordinary move would make a widget's frame load again.
  const move = (figure, parent) => (parent.moveBefore ?? parent.insertBefore).call(parent, figure, null);

  function returnFigure() {
    resizes.disconnect();
    if (borrowed) move(borrowed.figure, borrowed.home);
    borrowed = null;
  }

  function showStep(to, how) {
    const last = ibpSteps.last(current);
    step = Math.min(to, last);
    ibpSteps.show(current, step, how);
    deck.classList.toggle("not-live", Boolean(borrowed) && !borrowed.figure.dataset.player);
    byId("steps").textContent = last ? "●".repeat(step + 1) + "○".repeat(last - step) : "";
    history.replaceState({ step }, "", `#${current.id}`);
  }

  function show(slide, atStep = 0, how = "jump") {
    if (!slide) return;
    document.querySelector("#slides :focus")?.blur(); // Space and the arrows turn the new page
    returnFigure();
    current = slide;
    for (const other of slides) other.element.hidden = other !== slide;
    if (slide.figure) {
      const home = byId(slide.figure);
      const slot = slide.element.querySelector(".slot");
      borrowed = { home, figure: home.querySelector("figure") };
      move(borrowed.figure, slot);
      fitFigure();
      [slot, borrowed.figure].forEach((element) => resizes.observe(element));
    }
    const total = slides.filter((other) => !other.optional).length;
    byId("page-number").textContent = `${slide.number} / ${total}`;
    deck.style.setProperty("--progress", parseInt(slide.number) / total);
    document.body.dataset.kind = slide.kind === "predict" && !slide.figure ? "question" : slide.kind;
    byId("aside").hidden = !aside();
    byId("aside").textContent = `${aside()?.optional.split(":")[0]} (D)`;
    if (slide.lesson) byId("home").textContent = slide.lesson;
    showStep(atStep, how);
  }

  // The optional page that comes next, if one does.
  function aside() {
    const later = slides.slice(slides.indexOf(current) + 1);
    const next = later.find((slide) => !slide.optional || slide.section !== current.section);
    return next?.optional ? next : undefined;
  }

  function turn(by) {
    const to = ibpSteps.after(current, step, by);
    if (to >= 0 && to <= ibpSteps.last(current)) return showStep(to, to > step ? "forward" : "jump");
    const index = slides.indexOf(current);
    const ahead = by > 0 ? slides.slice(index + 1) : slides.slice(0, index).reverse();
    show(ahead.find((slide) => !slide.optional || slide.section === current.section), by > 0 ? 0 : Infinity);
  }

  // The address names a slide or an anchor. After an edit, the slide may have become a later one.
  function showAddressed(how) {
    const id = location.hash.slice(1);
    const isNamed = ({ dataset: { anchor } }) => id === anchor || id === encodeURI(anchor);
    const anchored = ({ element }) => [...element.querySelectorAll("[data-anchor]")].some(isNamed);
    const later = (slide) => !slide.optional && slide.id.localeCompare(id, "en", { numeric: true }) >= 0;
    const nearest = /^(cell|item)-/.test(id) ? slides.find(later) : slides.find(anchored);
    show(slides.find((slide) => slide.id === id) ?? nearest ?? slides[0], history.state?.step, how);
  }

  function number() {
    let [page, extra] = [0, 0];
    for (const [index, slide] of slides.entries()) {
      [page, extra] = slide.optional ? [page, extra + 1] : [page + 1, 0];
      slide.number = page + (extra ? String.fromCharCode(97 + ((extra - 1) % 26)) : "");
      Object.assign(slide.element.dataset, { id: slide.id, number: slide.number });
      const bare = slide.figure && (slide.stops || !slide.element.querySelector(".flow"));
      const repeated = bare && slides[index + 1]?.figure === slide.figure;
      const isAnswer = /^Hint/.test(slide.optional) || slide.section.querySelector(":scope > .solution");
      slide.element.classList.toggle("unprinted", Boolean(repeated || isAnswer));
      if (slide.kind === "title") slide.element.append(byId("motif").content.cloneNode(true));
    }
  }

  // Pages are measured at one size, so that their numbers are the same on every screen.
  function layOut(change) {
    returnFigure();
    change?.();
    stage.replaceChildren();
    deck.style.setProperty("--height", `${HEIGHT}px`);
    stage.className = "measuring";
    slides = ibpPaginate(document.querySelectorAll("main > section"), stage);
    stage.className = "";
    number();
    fitScreen();
    showAddressed("stay");
  }

  function toggleOverview() {
    if (overview.open) return overview.close();
    ibpOverview(overview.firstElementChild, slides, current, (slide) => {
      overview.close();
      history.pushState(null, ""); // so that Back returns to the page jumped from
      show(slide);
    });
    overview.showModal();
    overview.querySelector("[aria-current]")?.focus();
  }

  function toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else document.documentElement.requestFullscreen?.();
  }

  const [next, back] = [() => turn(1), () => turn(-1)];
  const blank = () => document.body.classList.add("blank");
  const openAside = () => show(aside());
  const toggleCode = () => layOut(() => document.body.classList.toggle("with-code"));
  const CLICKER = { PageDown: next, PageUp: back };
  const LETTERS = { o: toggleOverview, f: toggleFullScreen, d: openAside, c: toggleCode, b: blank, ".": blank };
  const MOVES = {
    " ": (event) => turn(event.shiftKey ? -1 : 1),
    ArrowRight: next,
    ArrowDown: next,
    ArrowLeft: back,
    ArrowUp: back,
    Home: () => show(slides[0]),
    End: () => show(slides.findLast((slide) => !slide.optional), Infinity),
  };

  function moveInOverview(event) {
    const cards = [...overview.querySelectorAll("button")];
    const step = ["ArrowRight", "ArrowDown"].includes(event.key) ? 1 : -1;
    cards[cards.indexOf(document.activeElement) + step]?.focus();
  }

  function actionFor({ key, target }) {
    if (document.body.classList.contains("blank")) {
      return () => document.body.classList.remove("blank");
    }
    if (key in CLICKER) {
      overview.close();
      return CLICKER[key];
    }
    const inControl = target.matches("input, select, textarea, [role=slider]");
    const typing = inControl && !target.matches("[type=range], [type=checkbox], [role=slider]");
    if (key === "Escape" && inControl) return () => target.blur();
    if (!typing && key.toLowerCase() in LETTERS) return LETTERS[key.toLowerCase()];
    if (overview.open) return key.startsWith("Arrow") ? moveInOverview : undefined;
    return inControl ? undefined : MOVES[key];
  }

  function press(event) {
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actionFor(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action(event);
  }

  document.body.classList.add("slides");
  byId("on-paper").media = "print";
  const pictures = [...document.querySelectorAll("main img:not([data-section] img)")];
  await Promise.allSettled([
    ibpTypeset(document.querySelector("main")),
    ...[...document.fonts].map((font) => font.load()),
    ...pictures.map((picture) => picture.decode()),
  ]);
  layOut();
  addEventListener("keydown", press, { capture: true });
  addEventListener("resize", fitScreen);
  addEventListener("popstate", () => showAddressed("jump"));
  addEventListener("click", () => document.body.classList.remove("blank"));
  overview.addEventListener("click", (event) => event.target === overview && overview.close());
  const buttons = { back, forward: next, aside: openAside };
  Object.assign(buttons, { "show-overview": toggleOverview, "full-screen": toggleFullScreen });
  for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
  return { layOut, refresh: () => (fitFigure(), showStep(step, "stay")), press };
}
