export { DrawLinkDialog, MarkWrongDialog, WithdrawLinkButton } from "./dialogs";
