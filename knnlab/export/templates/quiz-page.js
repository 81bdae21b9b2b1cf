// Runs knnlab/questions/web/quiz.js on the cards that were drawn when the page was written.
for (const root of document.querySelectorAll(".knnlab-quiz[data-deck]")) {
  const { outline, cards, note } = JSON.parse(root.dataset.deck);
  const streaks = {}, dealt = [];
  Object.values(cards).forEach((pile) => pile.push(...pile.splice(0, Math.random() * pile.length))); // cut it
  function ask({ draw, turn, record, streak }) {
    if (record) streaks[record] = streak;
    if (draw) {
      dealt.push(cards[draw].shift());
      cards[draw].push(dealt.at(-1));
    }
    return { front: dealt.at(-1)?.front, number: dealt.length - 1, back: dealt[turn]?.back, streaks, note };
  }
  const headings = () => [...document.querySelectorAll("h1, h2")]
    .map(({ tagName, textContent, id }) => ({ level: Number(tagName[1]), text: textContent, id }));
  runQuiz(root, outline, { ask, headings, link: (anchor, { id }) => { anchor.href = `#${id}`; } });
}
