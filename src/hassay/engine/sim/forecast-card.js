// Draws one series of an entity's attribute, and again whenever that changes.
// Settings: entity, attribute, key and title.

const TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/;
const HEIGHT = 150, TOP = 8, BOTTOM = 126, LEFT = 46;
const HOUR = 3600e3;

// The attribute is a list of timed items, or maps times to numbers.
function pointsOf(held, key) {
  const items = Array.isArray(held)
    ? held
    : Object.entries(held ?? {}).map(([time, value]) => ({ time, value }));
  return items
    .map((item) => {
      const times = Object.values(item ?? {}).filter((value) => TIME.test(value));
      return [Math.min(...times.map(Date.parse)), parseFloat(item?.[key])];
    })
    .filter((point) => point.every(Number.isFinite))
    .sort((a, b) => a[0] - b[0]);
}

function roundValues(low, high) {
  if (high - low < 1e-9) high = low + 1;
  const power = 10 ** Math.floor(Math.log10((high - low) / 3));
  const step = [1, 2, 5, 10].map((m) => m * power).find((size) => size * 4 >= high - low);
  const first = Math.floor(low / step + 1e-9), last = Math.ceil(high / step - 1e-9);
  return Array.from({ length: last - first + 1 }, (_, n) => +((first + n) * step).toPrecision(10));
}

function roundTimes(start, end, most, timeZone) {
  const least = (end - start) / HOUR / most;
  const hours = [1, 2, 3, 6, 12].find((size) => size >= least) ?? 24 * Math.ceil(least / 24);
  const clock = new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short" });
  const day = new Intl.DateTimeFormat(undefined, { timeZone, weekday: "short", day: "numeric" });
  const [hour, minute] = clock.format(start).split(":").map(Number);
  const ticks = [];
  for (let time = start - (start % 60e3) - hour * HOUR - minute * 60e3; time <= end; time += hours * HOUR) {
    const text = clock.format(time);
    if (time >= start) ticks.push([time, text === "00:00" || hours >= 24 ? day.format(time) : text]);
  }
  return ticks;
}

function drawing(points, width, timeZone) {
  // The last period is taken to be as long as the one before.
  const start = points[0][0], last = points.at(-1)[0];
  const end = last + (last - (points.at(-2)?.[0] ?? last) || HOUR);
  const values = points.map((point) => point[1]);
  const ticks = roundValues(Math.min(0, ...values), Math.max(0, ...values));
  const x = (time) => (LEFT + ((width - LEFT - 14) * (time - start)) / (end - start)).toFixed(1);
  const y = (value) => (BOTTOM - ((BOTTOM - TOP) * (value - ticks[0])) / (ticks.at(-1) - ticks[0])).toFixed(1);
  const steps = points.map(([time, value]) => `H${x(time)}V${y(value)}`).join("") + `H${x(end)}`;
  return [
    ...ticks.map((value) => `<path class="rule" d="M${LEFT} ${y(value)}H${x(end)}"/>
      <text x="${LEFT - 6}" y="${y(value)}" dy="4" text-anchor="end">${value}</text>`),
    ...roundTimes(start, end, (width - LEFT) / 56, timeZone).map(([time, text]) =>
      `<path class="rule" d="M${x(time)} ${TOP}V${BOTTOM}"/>
      <text x="${x(time)}" y="${HEIGHT - 7}" text-anchor="middle">${text}</text>`),
    `<path class="area" d="M${x(start)} ${y(0)}${steps}V${y(0)}Z"/>`,
    `<path class="series" data-points="${points.length}" d="M${x(start)} ${y(values[0])}${steps}"/>`,
  ].join("");
}

class ForecastCard extends HTMLElement {
  constructor() {
    super();
    this.attachShadow({ mode: "open" }).innerHTML = `<style>
      :host { display: block; }
      ha-card { padding: 12px 8px 4px; }
      h2 { margin: 0 8px 6px; font: inherit; font-weight: 500; overflow-wrap: anywhere; }
      svg { display: block; width: 100%; height: ${HEIGHT}px; }
      text { fill: var(--secondary-text-color); font-size: 11px; }
      .rule { stroke: var(--divider-color); }
      .area { fill: var(--primary-color); opacity: 0.15; }
      .series { fill: none; stroke: var(--primary-color); stroke-width: 2; stroke-linejoin: round; }
    </style><ha-card><h2></h2><svg role="img"></svg></ha-card>`;
    new ResizeObserver(() => this.draw()).observe(this);
  }

  setConfig(config) {
    this.config = config;
    this.shadowRoot.querySelector("h2").textContent = config.title;
    this.shadowRoot.querySelector("svg").ariaLabel = config.title;
    this.draw();
  }

  set hass(hass) {
    const state = hass.states[this.config.entity];
    this.timeZone = hass.config.time_zone;
    if (state !== this.state) {
      this.state = state;
      this.draw();
    }
  }

  getCardSize() {
    return 4;
  }

  draw() {
    const svg = this.shadowRoot.querySelector("svg");
    const points = pointsOf(this.state?.attributes[this.config.attribute], this.config.key);
    if (svg.clientWidth) {
      svg.innerHTML = points.length
        ? drawing(points, svg.clientWidth, this.timeZone)
        : `<text x="50%" y="50%" text-anchor="middle">It has no forecast now</text>`;
    }
  }
}

customElements.define("hassay-forecast", ForecastCard);
