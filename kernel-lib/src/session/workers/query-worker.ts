import { SqlService } from "../../analysis/sql/sql-service";
import { serve } from "../../system/worker-port";

serve(new SqlService());
