// What the server sends. These are only types: the browser never loads this file.

/**
 * @typedef {string | null} Card A name such as "8H", or null for a card that is face down.
 * @typedef {number | string} Place A seat, or the CSS class of something in the game's middle.
 * @typedef {{move: string, label: string, card?: string, suit?: string, position?: number}} Choice
 * @typedef {{headline: string, detail: string, winners: number[], points?: number[][],
 *   ends_match?: boolean}} Result
 * @typedef {Record<string, string>} Signs The sign on each card that does something, by its name.
 * @typedef {{heading: string, lines: {text: string, cards: string[]}[]}} RuleGroup
 * @typedef {{groups: RuleGroup[], signs: Signs, implied?: Options}} RuleBook
 *   `implied` has options that follow from others.
 * @typedef {"person" | "other" | "agent" | "pass" | "moment" | "next_round" | "nothing"} Waiting
 */

/**
 * @typedef {object} Seat
 * @property {string} name
 * @property {string | null} agent
 * @property {number | null} face A person's face, which they keep from game to game.
 * @property {"free" | "there" | "away" | null} [device] Null for a seat at the host's screen.
 * @property {boolean} [away]
 * @property {string | null} [stand_in]
 * @property {string | null} [level] How hard its agent is, or null for one of the user's own.
 * @property {string | null} [next_agent] Who is to play it, from now on.
 */

/**
 * @typedef {object} View The table as one onlooker sees it. Each game adds fields of its own.
 * @property {string} game
 * @property {number | null} me
 * @property {number} round
 * @property {Card[][]} hands
 * @property {number[] | null} scores
 * @property {number | null} [target] The score that ends a match.
 * @property {string} [goal] How a match is won, in a few words.
 * @property {boolean} [low_wins] Whether points count against a player.
 * @property {boolean} open Whether all the hands are face up.
 * @property {number | null} turn
 * @property {number | null} next
 * @property {string} prompt
 * @property {Result | null} result
 * @property {Signs} signs
 * @property {Choice[]} [choices] A review has none, nor a version, nor anything to wait for.
 * @property {number} [version]
 * @property {Waiting} [waiting]
 * @property {boolean} [may_skip] Whether only agents are left to play.
 * @property {boolean} [may_take_back]
 * @property {string[]} [log] Its last lines.
 * @property {number} [logged] How many lines it has ever had.
 * @property {boolean} [dealing] Set by the page, while it animates a deal.
 */

/** @typedef {View & {version: number, waiting: Waiting, choices: Choice[]}} Live */

/**
 * @typedef {Pick<View, "hands" | "signs">} After The fields of the view that tell where the cards lie just
 *   after an event, the game's own included. A deal has them too.
 * @typedef {{cards: Card[], source: Place, target: Place, position?: number, after: After}} Moving
 * @typedef {"calm" | "glad" | "sad" | "shocked" | "crowned"} Mood
 * @typedef {{kind: string, seat: number | null, text: string, says?: string, beats?: number,
 *   sign?: string | null, moods?: Record<string, Mood>}} Told `sign` is that of a card played.
 * @typedef {Told & (Moving | {cards?: undefined, after?: After})} TableEvent
 */

/**
 * @typedef {object} Table An open game, with the events that led to its view.
 * @property {string} id
 * @property {string} title
 * @property {Seat[]} seats
 * @property {boolean} replay
 * @property {boolean} finished
 * @property {number} finished_rounds
 * @property {boolean} host Whether this is the host's screen.
 * @property {number[]} here The seats of the people at this screen.
 * @property {number | null} curtain The seat at this screen whose hand is behind the curtain.
 * @property {string} pace
 * @property {boolean} held Whether the host has paused the game.
 * @property {boolean} can_save
 * @property {string | null} fault What went wrong with the agent whose move it is.
 * @property {string | null} unsaved Why the game is not stored.
 * @property {Wins} wins
 * @property {string | null} now_at The id of the game to show instead, if the guests are there.
 * @property {number[]} catchers The people to choose from, when asking who made a catch.
 * @property {Live} view
 * @property {TableEvent[]} events
 * @property {number} since The version before the events.
 * @property {string} [refused] Why the move was not made.
 * @property {boolean} [stale] The move was meant for an earlier version.
 */

/**
 * @typedef {{text: string, moves: (Choice & {share: number, cost?: number, verdict?: string})[], played?: string}} Advice
 * @typedef {Advice & {version: number}} Hint
 * @typedef {Pick<Frame, "marks" | "judged" | "summary">} Findings
 */

/**
 * @typedef {object} Frame One step of a review.
 * @property {number} step
 * @property {number} steps
 * @property {{step: number, cost: number}[]} marks Where the coach disagrees.
 * @property {boolean} judged Whether the coach has finished, so that `marks` is complete.
 * @property {string} summary
 * @property {Advice | null} mark
 * @property {View} view
 * @property {TableEvent[]} events
 */

/**
 * @typedef {object} Lobby The first data that any visitor's page loads.
 * @property {boolean} host
 * @property {Unfinished[]} games
 * @property {number | null} [older] How many games to skip, to list the older ones.
 * @property {Unfinished | null} [expected] The game that a guest should be at. It may be finished.
 * @property {string | null} [notice] What a damaged store has lost.
 * @property {Record<string, number>} paces
 * @property {string | null} pace
 * @property {Record<string, string>} cards The words for each card.
 */

/**
 * @typedef {{id: string, title: string, seats: Seat[], standing: string[], round: number,
 *   version: number, moved: number, seated: boolean, here: number[], free: number[],
 *   can_save: boolean}} Unfinished
 * @typedef {[string, number][]} Wins Names with their numbers of wins, most first.
 * @typedef {{lan: boolean, links: string[]}} Network The invitation, at each of the addresses.
 * @typedef {{draft: Draft, straight_to: "game" | "replay" | null, in_progress: string | null}} Setup
 *   `in_progress` is an unfinished game like the one in the command line.
 * @typedef {Record<string, any>} Options
 * @typedef {{label: string, level: string | null, own: boolean,
 *   trained: {words: string, options: Options} | null}} ListedAgent
 */

/**
 * @typedef {{id?: string, agent?: string | null, name?: string, renames?: boolean,
 *   elsewhere?: boolean}} Wish What is to change in one seat. An `agent` of null asks for a person.
 * @typedef {{game: string, seats: Wish[], options: Record<string, Options>, players: number,
 *   evening: string, unnamed_rules: Options | null, rules_name: string | null}} Draft
 *   What the start screen asks of the next game.
 */

/**
 * @typedef {object} Form What the start screen shows for a `draft`.
 * @property {Draft} draft
 * @property {{name: string, title: string, players: number}[]} games
 * @property {Record<string, string>} levels The agent for each answer to "How hard?"
 * @property {ListedAgent[]} agents
 * @property {{low: number, high: number}} players
 * @property {(Seat & {typed: string, was: string | null, elsewhere: boolean})[]} seats `was` is the person
 *   whose name has been typed over.
 * @property {Wins} wins
 * @property {Field[]} fields The options that are on offer.
 * @property {Options} defaults
 * @property {Options} in_force
 * @property {{title: string, options: Options, id: string | null, in_force: boolean}[]} rule_sets
 *   Only the family's have an `id`, which is "" until the set is kept.
 * @property {RuleBook | null} book
 * @property {string | null} problem
 * @property {boolean} lan
 * @property {string} default_agent
 * @property {number} record_limit
 */

/**
 * @typedef {object} Field One of a game's options.
 * @property {string} name
 * @property {string} title
 * @property {string} help
 * @property {"bool" | "int" | "str" | "set" | "dict"} kind
 * @property {{name: string, title: string, help: string | null, gives: string[] | null}[]} choices
 * @property {number} [low]
 * @property {number} [high]
 */

export {};
