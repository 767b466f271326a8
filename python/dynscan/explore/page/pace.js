// How many points to ask for at once. A point takes nanoseconds or seconds, and a GPU needs many to be busy.

const GLANCE_SECONDS = 0.02;
const COSTLY_SECONDS = 0.2;

export class Pace {
  constructor(leastSide, mostSide) {
    this.mostSide = mostSide;
    this.side = this.leastSide = Math.min(leastSide, mostSide);
    this.seconds = new Map();  // by the side of a request
  }

  // For a tile of which nothing is known.
  get firstSide() {
    const quick = [...this.seconds].filter(([, seconds]) => seconds < GLANCE_SECONDS).map(([side]) => side);
    return Math.max(this.leastSide, ...quick);
  }

  // Whether a whole tile would keep the user waiting.
  get isCostly() {
    const largest = Math.max(0, ...this.seconds.keys());
    return this.seconds.get(largest) * (this.mostSide / largest) ** 2 > COSTLY_SECONDS;
  }

  note(side, seconds) {
    this.seconds.set(side, seconds);
    if (side !== this.side) return;
    const smaller = this.seconds.get(side / 2);
    const isIdle = seconds < 10 && smaller !== undefined && seconds < 1.4 * smaller;
    if (seconds > 15) this.side = Math.max(1, side / 2);
    else if (seconds < 0.05) this.side = Math.min(this.mostSide, 4 * side);
    else if (seconds < 0.5 || isIdle || (seconds < 4 && smaller === undefined)) this.side = Math.min(this.mostSide, 2 * side);
  }
}
