import { fromNothing } from "../../engine/passage";
import { mayWriteSince, type Transform, writer } from "../../engine/transform";
import { heldWriter, hopOnly, WRITES_UNKNOWN_ROWS } from "./declare";

const TAKES_MESSAGES = writer("it takes its messages away from other readers");

export const serviceTransforms: readonly Transform[] = [
  heldWriter("KafkaProducerOutput", { label: "Kafka producer", family: "service" }),
  heldWriter("JmsProducer", { label: "JMS producer", family: "service" }),
  heldWriter("MongoDbOutput", { label: "MongoDB output", family: "service" }),
  heldWriter("LDAPOutput", { label: "LDAP output", family: "service" }),
  ...hopOnly(
    {
      AzureWriter: "Azure Event Hubs writer",
      BeamBigtableOutput: "Beam Bigtable output",
      BeamBQOutput: "BigQuery output",
      BeamKafkaProduce: "Beam Kafka produce",
      BeamKinesisProduce: "Beam Kinesis produce",
      BeamPublish: "Beam GCP Pub/Sub: publish",
      CassandraOutput: "Cassandra output",
      GoogleSheetsOutput: "Google Sheets output",
      Mail: "Mail",
      MongoDbDelete: "MongoDB delete",
      Neo4jGraphOutput: "Neo4j graph output",
      Neo4jImport: "Neo4j import",
      Neo4jLoad: "Neo4j generate CSVs",
      Neo4JOutput: "Neo4j output",
      RedisOutput: "Redis output",
      SalesforceDelete: "Salesforce delete",
      SalesforceInsert: "Salesforce insert",
      SalesforceUpdate: "Salesforce update",
      SalesforceUpsert: "Salesforce upsert",
      SFTPPut: "SFTP Put",
      SnsNotify: "AWS SNS notify",
    },
    { family: "service", nature: WRITES_UNKNOWN_ROWS },
  ),
  ...hopOnly(
    {
      AwsSqSreader: "AWS SQS reader",
      BeamKafkaConsume: "Beam Kafka consume",
      BeamSubscribe: "Beam GCP Pub/Sub: subscribe",
      JmsConsumer: "JMS consumer",
    },
    { family: "service", nature: TAKES_MESSAGES, passes: fromNothing },
  ),
  ...hopOnly(
    { KafkaConsumer: "Kafka consumer" },
    {
      family: "service",
      nature: TAKES_MESSAGES,
      passes: fromNothing,
      child: (settings) => ({ file: settings.text("pipelinePath") }),
    },
  ),
  ...hopOnly(
    { AzureListener: "Azure Event Hubs listener" },
    {
      family: "service",
      nature: TAKES_MESSAGES,
      passes: fromNothing,
      child: (settings) => ({ file: settings.text("batch_transformation") }),
    },
  ),
  ...hopOnly(
    { WebServiceLookup: "Web services lookup" },
    { family: "service", nature: mayWriteSince("it calls a web service") },
  ),
];
