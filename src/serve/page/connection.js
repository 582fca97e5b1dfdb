// The page's socket, which connects again whenever it is lost.

/** @import { Frame, Request } from "./protocol.js" */

/** Frames come ten times a second, so a socket that is silent for this long is dead. */
const LONGEST_SILENCE = 10000;
const FIRST_RETRY = 500;
const SLOWEST_RETRY = 5000;

/** The code with which the server lets a page go for good. */
const DISMISSED = 4000;

export class Connection {
  /**
   * @param {(frame: Frame) => void} onFrame
   * @param {(isForGood: boolean) => void} onLoss
   */
  constructor(onFrame, onLoss) {
    this.onFrame = onFrame;
    this.onLoss = onLoss;
    this.retry = FIRST_RETRY;
    this.watchdog = 0;
    this.socket = this.open();
  }

  /** @param {Request} request */
  send(request) {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(request));
  }

  open() {
    const scheme = location.protocol === "https:" ? "wss:" : "ws:";
    const socket = new WebSocket(`${scheme}//${location.host}/${location.search}`);
    socket.onmessage = ({ data }) => {
      this.retry = FIRST_RETRY;
      this.expectMore();
      this.onFrame(JSON.parse(data));
    };
    socket.onclose = ({ code }) => this.lose(code === DISMISSED);
    this.expectMore();
    return socket;
  }

  expectMore() {
    clearTimeout(this.watchdog);
    this.watchdog = setTimeout(() => this.lose(false), LONGEST_SILENCE);
  }

  /** @param {boolean} isForGood */
  lose(isForGood) {
    clearTimeout(this.watchdog);
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.onLoss(isForGood);
    if (isForGood) return;
    setTimeout(() => (this.socket = this.open()), this.retry);
    this.retry = Math.min(2 * this.retry, SLOWEST_RETRY);
  }
}
