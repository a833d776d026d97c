// What a game gives the page. These are only types: the browser never loads this file.

/** @import { Child } from "../dom.js" */
/** @import { Viewpoint } from "../felt/middle.js" */
/** @import { Editing } from "../screens/start.js" */
/** @import { Card, Field, Mood, Options, Place, View } from "../server/replies.js" */

/**
 * @template {View} [V=View] The game's own view.
 * @typedef {object} Game
 * @property {Cover} start
 * @property {Record<string, string>} keys For each key, the move whose button it presses.
 * @property {(view: V) => string} keysLine The keys in words, for the rules dialog.
 * @property {(view: V, viewpoint: Viewpoint) => Child[]} middle What lies between the players.
 * @property {(view: V, seat: number) => HandLook} hand The hand at the bottom.
 * @property {(view: V) => (Action | false)[]} actions The buttons beside Hint.
 * @property {(view: V) => {seat?: number, card?: Card}} result The face and card in a result.
 * @property {Place} dealtFrom
 * @property {boolean} [runsOn] A move means the same all through a turn, so a quick second one
 *   counts although the first has not been shown yet.
 * @property {(view: V, seat: number) => SeatLook} [seat]
 * @property {(view: V) => string} [refusal] Why a card in the hand cannot be played. Without this,
 *   the card goes to the server as a move, to be refused there.
 * @property {(view: V, place: Place) => number | null} [holder] Whose cards lie in a place.
 */

/**
 * @typedef {object} Cover A game's part of the start screen.
 * @property {string[]} cards
 * @property {Record<string, Picks>} [picks] Options to show as radio buttons, in the game's way.
 * @property {Record<string, Editor | null>} [editors] Options that the game sets in a way of its
 *   own. One with `null` is set by another's editor.
 * @property {(editing: Editing) => Ticks} [ticks] For its option that is a set of choices.
 * @property {(options: Options) => string} summary The main options, in a few words.
 * @property {(options: Options) => string | false} [noLevels] Why no opponent is harder, if so.
 */

/**
 * @typedef {{title?: string, choices?: {name: unknown, title: string}[],
 *   cards?: Record<string, string>}} Picks `cards` has a picture for a choice, by its name.
 * @typedef {(editing: Editing) => HTMLElement} Editor
 * @typedef {Field["choices"][0]} Tick
 * @typedef {{stateOf(tick: Tick): {on: boolean, help: string | null, disabled?: boolean},
 *   set(tick: Tick, on: boolean): void}} Ticks
 * @typedef {Record<string, boolean>} Classes Whether each CSS class is on or off.
 * @typedef {{classes: Classes, badge?: {picture: string, label: string} | false,
 *   mood?: Mood}} SeatLook
 *   A badge stands in for the number of cards.
 * @typedef {{classes: Classes, notes: (string | false)[]}} CardLook Notes are for screen readers.
 * @typedef {{pictures?: boolean, card(card: Card, legal: boolean, at: number): CardLook}} HandLook
 * @typedef {{label: string, move: string, kind?: string, picture?: string, disabled?: boolean,
 *   repeats?: boolean}} Action
 */

export {};
