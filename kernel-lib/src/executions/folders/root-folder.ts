import { InspectorError, Refusal } from "../../errors";
import type { Settings } from "../settings";
import type { Folder } from "./folder";
import { LocalFolder } from "./local-folder";
import { S3Folder } from "./s3-folder";

/** The folder that a file location's settings name. */
export function rootFolder(settings: Settings): Folder {
  const root = settings.required("rootFolder");
  // One letter is a Windows drive.
  const [, scheme = "file", rest = ""] = /^([a-z][a-z\d+.-]+):(?=\/|[a-z]+:)(.*)/is.exec(root) ?? [];
  if (scheme.toLowerCase() === "file")
    return new LocalFolder(settings.path(root), settings.flag("createParentFolder"));
  if (scheme.toLowerCase() !== "s3")
    throw new Refusal(`Its root folder uses ${scheme}:, and only a local path, file: and s3: are supported.`);
  const [bucket = "", ...prefix] = rest.split("/").filter(Boolean);
  if (!/^[\w.-]+$/.test(bucket))
    throw new InspectorError("Its root folder is not of the form s3://bucket/folder.");
  return new S3Folder(bucket, prefix, settings);
}
