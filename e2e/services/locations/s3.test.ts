import { S3 } from "@aws-sdk/client-s3";
import { locationContract } from "../../../kernel-lib/test/executions/support/contract";
import { folderPlace, names, open, record } from "../../../kernel-lib/test/executions/support/locations";
import { uniqueName } from "../../../kernel-lib/test/executions/support/tables";
import { folderWith } from "../../../kernel-lib/test/support/pipelines";
import { freePort, PASSWORD } from "../support/loopback";
import { describeUnless, during, homeOf, startServer, whyNo } from "./support/servers";

process.env.AWS_EC2_METADATA_DISABLED = "true";

describeUnless(whyNo("minio"), "S3", () => {
  const variables = { AWS_ACCESS_KEY_ID: "hop-tests", AWS_SECRET_ACCESS_KEY: PASSWORD, AWS_ENDPOINT_URL: "" };
  const placeOf = (kind: string, root = `s3://runs/${uniqueName()}/a b`) => ({
    ...folderPlace(kind, root),
    variables,
  });
  let client: S3;
  during(async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const endpoint = (variables.AWS_ENDPOINT_URL = `http://${address}`);
    const credentials = { accessKeyId: variables.AWS_ACCESS_KEY_ID, secretAccessKey: PASSWORD };
    client = new S3({ endpoint, credentials, region: "us-east-1", forcePathStyle: true });
    const folder = folderWith();
    const env = {
      ...{ HOME: folder, MINIO_ROOT_USER: credentials.accessKeyId, MINIO_ROOT_PASSWORD: PASSWORD },
      ...{ MINIO_UPDATE: "off", MINIO_BROWSER: "off", MINIO_CALLHOME_ENABLE: "off" },
    };
    const command = [
      `${homeOf("minio")}/bin/minio`,
      "server",
      "--quiet",
      "--address",
      address,
      `${folder}/data`,
    ];
    return startServer(command, { env }, () => client.createBucket({ Bucket: "runs" }));
  });
  afterAll(() => client.destroy());

  describe.each(["local-folder", "caching-file-location"])("%s", (kind) =>
    locationContract(() => {
      const place = placeOf(kind);
      return (surroundings) => open(place, surroundings);
    }),
  );

  test("lists past the first thousand objects, by Hop's form of the URI", async () => {
    for (let hundreds = 0; hundreds < 10; hundreds++)
      await Promise.all(
        [...Array(100).keys()].map((count) =>
          client.putObject({ Bucket: "runs", Key: `many/-${hundreds}-${count}`, Body: "x" }),
        ),
      );
    const location = open(placeOf("caching-file-location", "s3:///runs/many/"));
    await record(location, "last");
    expect(await names(location)).toEqual(["last"]);
  });

  test("names a missing bucket and a wrong key", async () => {
    await expect(open(placeOf("local-folder", "s3://absent")).list()).rejects.toThrow(
      "The bucket absent: The specified bucket does not exist.",
    );
    await expect(
      open(placeOf("local-folder"), { variables: { AWS_SECRET_ACCESS_KEY: "wrong" } }).list(),
    ).rejects.toThrow(/signature .* does not match/);
  });
});
