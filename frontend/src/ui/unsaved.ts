import { useWindowEvent } from "@mantine/hooks";
import { useLayoutEffect } from "react";
import { useBlocker } from "react-router";

let unsavedForms = 0;

/** While `unsaved`, leaving the page asks first. */
export function useUnsaved(unsaved: boolean) {
  useLayoutEffect(() => {
    if (!unsaved) return;
    unsavedForms++;
    return () => void unsavedForms--;
  }, [unsaved]);
}

/** Used once, since the router takes one blocker and several forms may be open. */
export function useLeaveGuard() {
  useWindowEvent("beforeunload", (event) => unsavedForms > 0 && event.preventDefault());
  useBlocker(
    ({ currentLocation, nextLocation }) =>
      unsavedForms > 0 &&
      currentLocation.pathname !== nextLocation.pathname &&
      !confirm("Leave this page, and lose what you have typed?"),
  );
}
