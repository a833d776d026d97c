// The table's sounds, made from tones and noise, and the button that mutes them.

import { icon } from "./art/cards.js";
import { iconButton, remembered } from "./dom.js";

/** @import { TableEvent } from "./server/replies.js" */

const LOUDNESS = 0.18;

/** @type {AudioContext | undefined} */
let audio;
let isMuted = remembered("sound") === "off";

/**
 * Notes one after another, each `step` seconds long. 0 is middle C, and 12 the C above it.
 * @type {(wave: OscillatorType, step: number, ...notes: number[]) => (audio: AudioContext) => void}
 */
const tune =
  (wave, step, ...notes) =>
  (audio) =>
    notes.forEach((note, n) => {
      const tone = new OscillatorNode(audio, { type: wave, frequency: 261.6 * 2 ** (note / 12) });
      const length = n === notes.length - 1 ? 3 * step : 1.4 * step;
      ring(audio, tone, tone, n * step, length, wave === "sine" || wave === "triangle" ? 1 : 0.6);
    });

/**
 * Cards on felt: `count` rustles of noise, round a `pitch` in hertz.
 * @type {(pitch: number, length: number, count?: number) => (audio: AudioContext) => void}
 */
const rustle =
  (pitch, length, count = 1) =>
  (audio) => {
    const buffer = audio.createBuffer(1, audio.sampleRate * length, audio.sampleRate);
    buffer.copyToChannel(
      buffer.getChannelData(0).map(() => 2 * Math.random() - 1),
      0,
    );
    for (let n = 0; n < count; n += 1) {
      const noise = new AudioBufferSourceNode(audio, { buffer });
      const filter = new BiquadFilterNode(audio, { type: "bandpass", frequency: pitch });
      ring(audio, noise, noise.connect(filter), n * length * 1.3, length, 3);
    }
  };

/** Start a `source` after a `delay`, and let what comes out of `output` swell and die away. */
function ring(audio, source, output, delay, length, loudness) {
  const [start, volume] = [audio.currentTime + delay, new GainNode(audio, { gain: 0 })];
  volume.gain.setValueAtTime(0, start);
  volume.gain.linearRampToValueAtTime(LOUDNESS * loudness, start + 0.008);
  volume.gain.exponentialRampToValueAtTime(0.002, start + length);
  output.connect(volume).connect(audio.destination);
  source.start(start);
  source.stop(start + length);
}

const SOUNDS = {
  // By the kind of event.
  deal: rustle(2600, 0.06, 7),
  shuffle: rustle(3200, 0.03, 12),
  starter: rustle(900, 0.08),
  play: rustle(900, 0.08),
  draw: rustle(2200, 0.18),
  take: rustle(2200, 0.18),
  pairs: rustle(900, 0.08, 2),
  pair: tune("triangle", 0.09, 12, 12, 19),
  safe: tune("sine", 0.1, 12, 16, 24),
  call: tune("square", 0.13, 19, 24),
  catch: tune("sawtooth", 0.08, 19, 12, 19, 12, 7),
  // By the sign on the card that is played.
  "sign skip": tune("square", 0.07, 12, 24),
  "sign reverse": tune("triangle", 0.05, 7, 12, 19, 24, 19, 12, 7),
  "sign again": tune("triangle", 0.08, 12, 17, 12, 17),
  "sign draw": tune("sawtooth", 0.11, 2, -3),
  "sign wild": tune("sine", 0.04, 24, 26, 28, 31, 33, 36),
  // For the people at this screen.
  win: tune("triangle", 0.12, 12, 16, 19, 24),
  match: tune("square", 0.15, 7, 7, 7, 12, 16, 12, 16, 19, 24, 24),
  loss: tune("triangle", 0.24, 7, 6, 5, 4),
};

/** The name of an event's sound, if it has one. @param {TableEvent} event */
export function soundOf({ kind, sign }) {
  const name = sign ? `sign ${sign.split(" ")[0]}` : kind;
  return name in SOUNDS ? name : undefined;
}

// A sound that had to wait for a tap would come long after its move.
const play = (sound) => !isMuted && audio?.state === "running" && sound(audio);

/** @param {string} [name] */
export const playSound = (name) => name && play(SOUNDS[name]);

// People are told apart by ear as by colour: six tunes, which the next six faces get an octave lower.
const CHIMES = ["16 21", "24 19 16", "12 12 12 19", "28 24", "12 16 19", "21 26 21 26"];

/** The sound of a person's turn. @param {number} face */
export function chime(face) {
  const notes = CHIMES[face % CHIMES.length].split(" ").map(Number);
  play(tune("sine", 0.14, ...notes.map((note) => note - (face < CHIMES.length ? 0 : 12))));
}

/** Browsers allow sound only after a tap or a key, and stop it again while a phone sleeps. */
export function wakeSound() {
  const wake = () => isMuted || (audio ??= new AudioContext()).resume();
  addEventListener("click", wake);
  addEventListener("keyup", wake);
}

export function soundButton() {
  const picture = () => (isMuted ? "muted" : "sound");
  function toggle() {
    isMuted = !isMuted;
    remembered("sound", isMuted ? "off" : "on");
    if (isMuted) audio = void audio?.close(); // This also stops a tune that is playing.
    element.setAttribute("aria-pressed", String(isMuted));
    element.firstChild?.replaceWith(icon(picture()));
  }
  const look = { "aria-pressed": String(isMuted) };
  const element = iconButton("Mute", picture(), toggle, look);
  return element;
}
