import java.nio.file.Path;
import java.util.Map;
import org.neo4j.dbms.api.DatabaseManagementServiceBuilder;

/** Serves Bolt from the working folder, with the settings in its neo4j.conf. The argument is the password. */
class StartNeo4j {
  public static void main(String[] arguments) throws Exception {
    new DatabaseManagementServiceBuilder(Path.of("").toAbsolutePath())
        .loadPropertiesFromFile(Path.of("neo4j.conf"))
        .build()
        .database("system")
        .executeTransactionally(
            "CREATE USER hop SET PASSWORD $password CHANGE NOT REQUIRED", Map.of("password", arguments[0]));
    System.out.println("ready");
    Thread.currentThread().join();
  }
}
