// A starter bot for Crazy Eights. To score it:
// python evaluate.py "cmd:node examples/starter/bot.js" --vs heuristic --games 2000
const SUITS = { clubs: "C", diamonds: "D", hearts: "H", spades: "S" };

// `seen` has legal, hand, top, suit, hand_sizes and more.
function choose(seen) {
  function worth(move) {
    if (move === "draw" || move === "pass") return 0;
    if (move[0] === seen.wild || move === "JK") return 1; // Save wild cards.
    const suit = SUITS[move] ?? move.at(-1);
    return 2 + seen.hand.filter((card) => card.at(-1) === suit).length; // Prefer the longest suit.
  }
  return seen.legal.reduce((best, move) => (worth(move) > worth(best) ? move : best));
}

// One line in, one line out. Print anything else with console.error.
import("node:readline").then(({ createInterface }) => {
  const lines = createInterface({ input: process.stdin });
  lines.on("line", (line) => console.log(choose(JSON.parse(line))));
});
