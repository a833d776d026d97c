// How the screens fit together. These are only types: the browser never loads this file.

/** @import { Draft, Table } from "../server/replies.js" */

/** @typedef {{element: HTMLElement, open(): void, close?(): void, resume?(): void}} Screen
 *   `resume` is called when a lost server is back. */

/**
 * @typedef {object} Go The ways from one screen to another.
 * @property {() => Promise<void>} start
 * @property {(draft: Draft) => Promise<void>} newGame
 * @property {(file?: File) => Promise<void>} replay Without a file, the command line's record.
 * @property {(table: Table, replace?: boolean) => void} table With `replace`, the Back button
 *   skips the screen that is being left.
 * @property {(id: string, replace?: boolean) => Promise<void>} game Or the one that guests are at.
 * @property {(id: string) => Promise<void>} playOn Bring the evening back to an unfinished game.
 * @property {(table: Table, round: number, step: number, running?: boolean) => void} review
 */

export {};
