// How the screens fit together. These are only types: the browser never loads this file.

/** @import { Chosen, Table } from "./replies.js" */

/** @typedef {{element: HTMLElement, open(): void, close?(): void}} Screen */

/**
 * @typedef {object} Go The ways from one screen to another.
 * @property {() => Promise<void>} start
 * @property {(chosen: Chosen | null) => Promise<void>} newGame
 * @property {(file?: File) => Promise<void>} replay Without a file, the command line's record.
 * @property {(table: Table) => void} table
 * @property {(table: Table, round: number, step: number, running?: boolean) => void} review
 */

export {};
