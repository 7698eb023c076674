import { createPath, type DataRouter, type RouterNavigateOptions, type To } from "react-router";
import { dated, isOfAnotherMoment } from "@/api/asOf";

/** Every link and navigation passes through these two, so no page need carry `as_of` itself. */
export function keepMoment(router: DataRouter): DataRouter {
  const { navigate, createHref } = router;
  router.createHref = (to) => dated(createHref(to));
  router.navigate = async (to: To | number | null, options?: RouterNavigateOptions) => {
    if (typeof to === "number") return navigate(to);
    if (to === null) return navigate(to, options);
    const address = typeof to === "string" ? to : createPath({ ...to, pathname: to.pathname ?? "" });
    if (!isOfAnotherMoment(address)) return navigate(dated(address), options);
    location[options?.replace ? "replace" : "assign"](address);
  };
  return router;
}
