/** Runs in the page: sorts, searches and pages each table. It only moves rows, and never turns text into markup. */
export const script = String.raw`
const PAGE = 25;
const collator = new Intl.Collator('en', { numeric: true });

for (const panel of document.querySelectorAll('.pathways')) {
  const [body, search, status, more] = ['tbody', 'input', 'output', '.more'].map((part) => panel.querySelector(part));
  const headings = [...panel.querySelectorAll('th')];
  const original = [...body.rows].map((row) => {
    const cells = [...row.cells].map((cell) => cell.textContent.trim());
    return { row, cells, words: cells.slice(0, 2).join(' ').toLowerCase() };
  });
  let sorted = original;
  let limit = PAGE;

  function show() {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = sorted.filter((entry) => words.every((word) => entry.words.includes(word)));
    const shown = found.slice(0, limit);
    body.replaceChildren();
    for (const { row } of shown) body.append(row);
    const total = found.length.toLocaleString('en') + (search.value.trim() ? ' matching' : '');
    status.value = found.length ? 'Showing ' + shown.length.toLocaleString('en') + ' of ' + total : 'No pathway matches';
    more.hidden = shown.length === found.length;
  }

  function sortBy(heading) {
    const sign = heading.ariaSort === 'ascending' ? -1 : 1;
    for (const other of headings) other.ariaSort = 'none';
    heading.ariaSort = sign > 0 ? 'ascending' : 'descending';
    const compare = heading.dataset.type === 'number' ? (a, b) => a - b : collator.compare;
    sorted = [...original].sort((first, second) => {
      const [a, b] = [first.cells[heading.cellIndex], second.cells[heading.cellIndex]];
      // A missing value is neither large nor small, so it goes last both ways.
      return a === 'NA' || b === 'NA' ? (a === 'NA') - (b === 'NA') : sign * compare(a, b);
    });
    show();
  }

  for (const heading of headings) heading.addEventListener('click', () => sortBy(heading));
  search.addEventListener('input', () => { limit = PAGE; show(); });
  more.addEventListener('click', () => { limit *= 4; show(); });
  show();
  panel.querySelector('.controls').hidden = false;
  panel.classList.add('live');
}
`;
