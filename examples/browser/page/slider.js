// The slider that sets how many pixels are visible.
const KEYS_THAT_RAISE = ["End", "PageUp", "ArrowUp", "ArrowRight"];

/** `getWanted` and `setWanted` hold the count. At the slider's end it is Infinity: any digit whole. */
export function addSlider(slider, getWanted, setWanted) {
  let wantedBeforePress;
  let isScrolling = false;
  const isAtEnd = () => slider.value === slider.max;
  const apply = () => setWanted(isAtEnd() ? Infinity : slider.valueAsNumber);
  const restore = () => setWanted(wantedBeforePress);

  slider.oninput = () => (isScrolling ? restore() : apply());
  // A small digit can put the slider at its end, where pushing it further fires no input event.
  slider.onclick = apply;
  slider.onkeydown = (event) => {
    if (isAtEnd() && KEYS_THAT_RAISE.includes(event.key)) apply();
  };

  // A touch moves the slider at once. If it then turns into a scroll, the browser cancels the pointer.
  slider.onpointerdown = () => (wantedBeforePress = getWanted());
  slider.onpointercancel = () => {
    isScrolling = true;
    restore();
  };
  for (const type of ["touchend", "touchcancel", "pointerdown", "keydown"]) {
    slider.addEventListener(type, () => (isScrolling = false));
  }
}
