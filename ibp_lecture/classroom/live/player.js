/* exported ibpPlayer */

// A figure with its controls. Notebooks, slides and the site all use it, each with its own source
// of frames. A position is a list of indices, one for each control.
//
//   spec    {description, controls, ahead, runs, first}
//   source  {frame(position, options), save?(position, options)}, which return promises
//   frame   {url, headline, printed?, recipe?, draft?}, or {error}

const HELD_BYTES = 12e6;
const HELD_FRAMES = 300;
const STEPS_AHEAD = 8;
const REST_MS = 150; // a handle that moves again sooner than this is in motion

function ibpElement(tag, className, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** Finished frames by position. The least recently used go first. */
class IbpHeldFrames {
  #frames = new Map();
  #bytes = 0;

  has(key) {
    return this.#frames.has(key);
  }

  get(key) {
    const frame = this.#frames.get(key);
    if (frame) this.set(key, frame);
    return frame;
  }

  set(key, frame) {
    this.#delete(key);
    this.#frames.set(key, frame);
    this.#bytes += frame.url?.length ?? 0;
    while (this.#bytes > HELD_BYTES || this.#frames.size > HELD_FRAMES) {
      this.#delete(this.#frames.keys().next().value);
    }
  }

  #delete(key) {
    this.#bytes -= this.#frames.get(key)?.url?.length ?? 0;
    this.#frames.delete(key);
  }
}

/** Decides which frame to ask for next. Only one request is ever out. */
class IbpFrameQueue {
  #held = new IbpHeldFrames();
  #wanted = null; // the request that the screen is waiting for
  #busy = false;
  #asked = 0;
  #shown = 0;
  #allowance = 0;
  #restTimer;

  /** `view` has show(frame, position), width() and neighbours(). */
  constructor(source, holds, view) {
    Object.assign(this, { source, holds, view });
  }

  get waiting() {
    return this.#wanted !== null;
  }

  want(position, options = {}) {
    clearTimeout(this.#restTimer);
    this.#wanted = { position, options, number: ++this.#asked };
    this.wake();
  }

  /** The figure is in use, so some frames may be drawn ahead. */
  wake() {
    this.#allowance = 4 * STEPS_AHEAD;
    this.#next();
  }

  dropHeld() {
    this.#held = new IbpHeldFrames();
    this.#allowance = 0; // until the next touch, so that running cells have the kernel
  }

  #key(position) {
    return `${position}@${this.view.width()}`;
  }

  #next() {
    const wanted = this.#wanted;
    if (wanted && !wanted.options.run) {
      const frame = this.#held.get(this.#key(wanted.position));
      if (frame?.url) this.#show(frame, wanted);
    }
    if (this.#busy) return;
    if (this.#wanted) {
      this.#fetch(this.#wanted);
    } else if (this.holds && this.#allowance > 0) {
      const position = this.view.neighbours().find((near) => !this.#held.has(this.#key(near)));
      this.#allowance -= 1;
      if (position) this.#fetch({ position, options: { ahead: true } });
    }
  }

  async #fetch(request) {
    const { position, options } = request;
    const [held, key, width] = [this.#held, this.#key(position), this.view.width()];
    this.#busy = true;
    let frame;
    try {
      frame = { ...(await this.source.frame(position, { ...options, width })), width };
    } catch (error) {
      frame = { error: error.message };
    }
    this.#busy = false;
    // A failure is held too, so that it is not drawn ahead again; it is never shown from there.
    if (this.holds && !frame.draft && !options.run && !options.token) held.set(key, frame);
    if (request.number > this.#shown) this.#show(frame, request);
    this.#next();
  }

  #show(frame, request) {
    this.#shown = request.number;
    if (request === this.#wanted) {
      this.#wanted = null;
      if (request.options.draft && !frame.error) {
        this.#allowance = 0; // a frame drawn ahead would hold up the next draft
        const rest = () => (frame.draft ? this.want(request.position) : this.wake());
        this.#restTimer = setTimeout(rest, REST_MS);
      }
    }
    this.view.show(frame, request.position);
  }
}

class IbpPlayer {
  #position;
  #frame;
  #inputs = [];
  #active = 0; // the control last touched, and the way that it went
  #direction = 1;
  #movedAt = -Infinity;
  #playing = null;
  #disabled = false;
  #width = 1000;
  #resizeTimer;

  constructor(parent, spec, source) {
    Object.assign(this, { spec, source });
    this.#position = spec.controls.map((control) => control.start);
    this.queue = new IbpFrameQueue(source, spec.ahead, {
      show: (frame, position) => this.#show(frame, position),
      width: () => this.#width,
      neighbours: () => (this.#inUse() ? this.#neighbours() : []),
    });
    this.#build(parent);
    this.#syncInputs();
    this.#show(spec.first, this.#position);
    this.resizes = new ResizeObserver(() => this.#onResize());
    this.resizes.observe(this.picture);
  }

  disable(why) {
    this.#disabled = Boolean(why);
    this.#stop();
    for (const input of this.root.querySelectorAll("input, button")) input.disabled = this.#disabled;
    this.root.classList.toggle("ibp-disabled", this.#disabled);
    this.status.textContent = why ?? "";
    this.queue.dropHeld();
  }

  enable() {
    if (!this.#disabled) return;
    this.disable(null);
    if (this.#frame.error) this.queue.want(this.#position);
  }

  showProgress(share) {
    this.bar.value = share;
  }

  close() {
    this.disable(" ");
    this.resizes.disconnect();
  }

  #build(parent) {
    const button = (label, onclick) => ibpElement("button", "", { type: "button", onclick }, label);
    const sliders = ibpElement("div", "ibp-sliders");
    const tools = ibpElement("div", "ibp-tools");
    this.spec.controls.forEach((control, k) => {
      if (control.kind !== "seed") return sliders.append(this.#control(control, k));
      if (!control.labels) tools.append(this.#control(control, k));
      const newDraw = button("New draw", () => this.#touch(k, (this.#position[k] + 1) % control.count));
      newDraw.onfocus = newDraw.onpointerenter = () => this.#attend(k);
      tools.append(newDraw);
    });
    this.bar = ibpElement("progress", "", { value: 1, ariaLabel: "Progress" });
    if (this.spec.runs) tools.append(button("Run", () => this.#run()), this.bar);
    if (this.source.save) tools.append(button("Save PDF", () => this.#save()));
    this.recipe = ibpElement("code", "ibp-values");
    this.status = ibpElement("span", "ibp-status", { role: "status" });
    tools.append(this.status, this.recipe);

    this.picture = ibpElement("img", "ibp-picture", { draggable: false });
    this.spoken = ibpElement("span", "ibp-spoken", { ariaLive: "polite" });
    this.notes = ibpElement("div", "ibp-notes");
    const parts = [sliders, this.picture, tools, this.notes, this.spoken];
    this.root = ibpElement("div", "ibp-figure", {}, ...parts);
    parent.append(this.root);
  }

  #control(control, k) {
    const type = { slider: "range", checkbox: "checkbox", seed: "number" }[control.kind];
    const input = ibpElement("input", "", { type, min: 0, max: control.count - 1 });
    const name = ibpElement("span", "ibp-name", {}, control.label);
    const label = ibpElement("label", "", {}, ...(type === "checkbox" ? [input, name] : [name, input]));
    const box = ibpElement("div", `ibp-${control.kind}`, {}, label);
    const read = () => (type === "checkbox" ? Number(input.checked) : Math.round(input.value));
    input[type === "number" ? "onchange" : "oninput"] = () => this.#touch(k, read());
    box.addEventListener("focusin", () => this.#attend(k));
    box.addEventListener("pointerenter", () => this.#attend(k));
    this.#inputs[k] = { input };
    if (type === "range") {
      const readout = ibpElement("span", "ibp-readout", { ariaHidden: "true" });
      const longest = Math.max(...control.labels.map((text) => text.length));
      readout.style.minWidth = `${Math.min(longest, 24)}ch`; // or the track would shift in a drag
      const play = ibpElement("button", "ibp-play", { type: "button", ariaPressed: "false" });
      play.title = play.ariaLabel = `Play ${control.label}`;
      play.onclick = () => this.#play(k);
      input.onpointermove = (event) => {
        if (event.buttons) this.#movedAt = performance.now(); // a drag is motion from its start
      };
      box.append(readout, play);
      Object.assign(this.#inputs[k], { readout, play });
    }
    return box;
  }

  #syncInputs() {
    this.#inputs.forEach(({ input, readout }, k) => {
      const [index, { labels, count }] = [this.#position[k], this.spec.controls[k]];
      if (input.type === "checkbox") input.checked = index === 1;
      else input.value = index;
      if (!readout) return;
      readout.textContent = input.ariaValueText = labels[index];
      input.style.setProperty("--ibp-filled", `${(100 * index) / Math.max(count - 1, 1)}%`);
    });
  }

  /** The position with control k at `index`. c stops at −σ, and is pushed along when σ falls. */
  #with(k, index) {
    const position = [...this.#position];
    position[k] = Math.max(0, Math.min(index, this.spec.controls[k].count - 1));
    this.spec.controls.forEach(({ wall, count }, j) => {
      if (!wall) return;
      const lowest = wall.lowest[wall.setBy === null ? 0 : position[wall.setBy]];
      position[j] = Math.min(Math.max(position[j], lowest), count - 1);
    });
    return position;
  }

  #attend(k) {
    if (this.#playing) return;
    if (k !== this.#active) [this.#active, this.#direction] = [k, 1];
    this.queue.wake();
  }

  #touch(k, index) {
    this.#stop();
    const now = performance.now();
    const inMotion = now - this.#movedAt < REST_MS;
    this.#movedAt = now;
    this.#move(k, index, { draft: inMotion });
  }

  #move(k, index, options) {
    const [from, to] = [this.#position, this.#with(k, index)];
    this.#position = to;
    this.#syncInputs();
    if (String(from) === String(to)) return;
    [this.#active, this.#direction] = [k, Math.sign(to[k] - from[k]) || 1];
    this.status.textContent = "";
    this.bar.value = 0;
    this.root.classList.add("ibp-waiting");
    this.queue.want(to, options);
  }

  #inUse() {
    const touched = this.#playing || this.root.matches(":focus-within, :hover");
    return touched && !this.#disabled && !document.hidden;
  }

  /** Where the hand may go next, likeliest first. */
  #neighbours() {
    const step = (k, by) => this.#with(k, this.#position[k] + by);
    const along = (by) => step(this.#active, by * this.#direction);
    const kind = this.spec.controls[this.#active]?.kind;
    if (!kind) return [];
    const steps = Array.from({ length: kind === "slider" ? STEPS_AHEAD : 1 }, (_, i) => i + 1);
    const [first, ...further] = steps.map(along);
    const back = this.#playing ? [] : [along(-1), along(-2)];
    const others = this.spec.controls.flatMap((_, k) => [step(k, 1), step(k, -1)]);
    const all = [first, ...back.slice(0, 1), ...further, ...back, ...others];
    return [...all.filter((near) => String(near) !== String(this.#position)), this.#position];
  }

  #show(frame, position) {
    if (this.#disabled) return;
    this.#frame = { ...frame, position };
    this.root.classList.toggle("ibp-waiting", this.queue.waiting);
    this.root.classList.toggle("ibp-failed", Boolean(frame.error));
    this.root.classList.toggle("ibp-draft", Boolean(frame.draft));
    const note = (kind, text) => (text ? [ibpElement("pre", kind, {}, text)] : []);
    this.notes.replaceChildren(...note("ibp-printed", frame.printed), ...note("ibp-error", frame.error));
    if (frame.error) return this.#stop();
    this.picture.src = frame.url;
    this.picture.alt = `${this.spec.description} ${frame.headline}`;
    this.recipe.textContent = frame.recipe ?? "";
    if (!frame.draft && !this.#playing) this.spoken.textContent = frame.headline;
  }

  /** Sweep a slider to its end, at an even pace and without skipping a frame. */
  #play(k) {
    const again = this.#playing?.k === k;
    this.#stop();
    if (again) return;
    const last = this.spec.controls[k].count - 1;
    const period = Math.min(Math.max(12_000 / last, 100), 800);
    const tick = () => {
      if (!this.picture.getClientRects().length || document.hidden) return this.#stop();
      if (this.queue.waiting) return void (this.#playing.timer = setTimeout(tick, 10));
      if (this.#position[k] === last) return this.#stop();
      this.#playing.timer = setTimeout(tick, period);
      this.#move(k, this.#position[k] + 1);
    };
    const rewind = this.#position[k] === last;
    this.#playing = { k, timer: setTimeout(tick, rewind ? 800 : 0) };
    this.#inputs[k].play.ariaPressed = "true";
    if (rewind) this.#move(k, 0);
  }

  #stop() {
    if (!this.#playing) return;
    clearTimeout(this.#playing.timer);
    this.#inputs[this.#playing.k].play.ariaPressed = "false";
    this.#playing = null;
  }

  #run() {
    this.#stop();
    this.bar.value = 0;
    this.root.classList.add("ibp-waiting");
    this.queue.want(this.#position, { run: true });
  }

  async #save() {
    const { error, token, run, position } = this.#frame;
    if (error) {
      this.status.textContent = "Nothing was saved, because this frame was not finished.";
      return;
    }
    this.status.textContent = "Saving…";
    const reply = await this.source.save(position, { token, run });
    if (!this.#disabled) this.status.textContent = reply.saved ?? reply.error;
  }

  /** Frames have one pixel for each of the screen's. One that has too few is drawn again. */
  #onResize() {
    const pixels = Math.round(this.picture.getBoundingClientRect().width * devicePixelRatio);
    if (pixels === 0) return;
    this.#width = Math.min(Math.max(pixels, 600), 4000);
    clearTimeout(this.#resizeTimer);
    this.#resizeTimer = setTimeout(() => {
      const { width, token, run, draft } = this.#frame;
      const settled = !this.queue.waiting && !draft && !this.#disabled;
      if (settled && token && width < this.#width) this.queue.want(this.#position, { token, run });
    }, 300);
  }
}

function ibpPlayer(element, spec, source) {
  return new IbpPlayer(element, spec, source);
}
