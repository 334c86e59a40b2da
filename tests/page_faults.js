// What would make a page hard to read, with every fold open.
(scheme) => {
  const folds = [...document.querySelectorAll("details:not([open])")];
  folds.forEach((fold) => (fold.open = true));
  scrollTo(0, 0);
  const faults = new Set(), root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) faults.add(`scrolls sideways to ${root.scrollWidth} px`);

  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const luminance = (colour) => {
    const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
    const [r, g, b] = channels(colour).map((c) => linear(c / 255));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return channels(colour)[3] === 0 && element !== root ? behind(element.parentElement) : colour;
  };
  if (luminance(behind(document.body)) < 0.5 !== (scheme === "dark")) faults.add(`is not ${scheme}`);

  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = document.createRange(), labels = [];
  while (walker.nextNode()) {
    const element = walker.currentNode.parentElement, text = walker.currentNode.data.trim();
    range.selectNodeContents(walker.currentNode);
    const boxes = [...range.getClientRects()].filter((box) => box.width);
    const isSeen = element.getBoundingClientRect().width && element.checkVisibility({ visibilityProperty: true });
    if (!text || !boxes.length || !isSeen) continue;
    const style = getComputedStyle(element), said = JSON.stringify(text.slice(0, 40));
    const isDrawn = element instanceof SVGElement;
    const pair = [luminance(isDrawn ? style.fill : style.color), luminance(behind(element))];
    const contrast = (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
    if (contrast < 4.5) faults.add(`${said} has a contrast of ${contrast.toFixed(1)}`);
    const matrix = isDrawn && element.getScreenCTM();
    const size = parseFloat(style.fontSize) * (matrix ? Math.hypot(matrix.a, matrix.b) : 1);
    if (size < 9) faults.add(`${said} is ${size.toFixed(1)} px high`);
    const lines = new Set(boxes.map((box) => Math.round(box.top))).size;
    if (lines > 2 && text.length / lines < 6) faults.add(`${said} takes ${lines} lines`);
    labels.push(...boxes.map((box) => ({ said, box })));
  }
  labels.sort((one, other) => one.box.top - other.box.top);
  labels.forEach(({ said, box }, at) => {
    while (++at < labels.length && labels[at].box.top < box.bottom - 3) {
      const other = labels[at];
      const shared = Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left);
      if (shared > 1) faults.add(`${said} overprints ${other.said}`);
    }
  });
  folds.forEach((fold) => (fold.open = false));
  return [...faults].slice(0, 10);
}
