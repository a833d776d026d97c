// What is wrong with the table's layout, as a list of complaints.
() => {
  const wrong = [];
  const name = (each) => each.ariaLabel ?? `${each.className} ${each.textContent}`;
  const all = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.offsetWidth);
  const box = (each) => each.getBoundingClientRect();
  const within = (a, b) =>
    a.left >= b.left - 1 &&
    a.top >= b.top - 1 &&
    a.right <= b.right + 1 &&
    a.bottom <= b.bottom + 1;
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;

  const { scrollWidth, scrollHeight } = document.documentElement;
  if (scrollWidth > innerWidth || scrollHeight > innerHeight) wrong.push("the page scrolls");
  const screen = new DOMRect(0, 0, innerWidth, innerHeight);
  for (const each of all(".hand .card, .fan .card, .prompt, button, select, .seat, .words")) {
    const { left, top, width, height } = box(each);
    const frame = each.closest(".result") ?? each.closest(".felt");
    if (!within(box(each), screen) || (frame && !within(box(each), box(frame))))
      wrong.push(`${name(each)} sticks out`);
    const isCard = each.matches(".card");
    const points = isCard
      ? [
          [0.2, 0.12],
          [0.28, 0.3],
        ]
      : [
          [0.5, 0.15],
          [0.5, 0.85],
          [0.15, 0.5],
          [0.85, 0.5],
        ];
    const onTop = ([x, y]) => document.elementFromPoint(left + x * width, top + y * height);
    if (!points.every((point) => each.contains(onTop(point)) || onTop(point)?.closest(".curtain")))
      wrong.push(`${name(each)} is covered`);
    if (each.matches("button, select") && Math.min(width, height) < 35)
      wrong.push(`${name(each)} is too small to touch`);
  }
  for (const text of all(".who > b"))
    for (const other of all(".bubble, .size"))
      if (overlap(box(text), box(other))) wrong.push(`${name(other)} covers ${text.textContent}`);
  for (const count of all(".size"))
    for (const bubble of all(".bubble"))
      if (overlap(box(count), box(bubble))) wrong.push(`a bubble covers ${name(count)}`);
  for (const index of all(".pair").map((pair) => pair.querySelector("text")))
    if (index.textContent.length < 3 && !within(box(index), box(index.closest(".pair").lastChild)))
      wrong.push(`a pair of ${index.textContent} shows two indices`);
  for (const badge of all(".hand .share")) {
    const { left, top, width, height } = box(badge);
    const beneath = document.elementsFromPoint(left + width / 2, top + height / 2);
    if (beneath.find((each) => each.matches(".card")) !== badge.parentElement)
      wrong.push(`the badge of ${name(badge.parentElement)} is on another card`);
  }
  return wrong;
};
