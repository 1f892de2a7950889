import { QueryService } from "../query/query-service";
import { serve } from "../system/worker-port";

serve(new QueryService());
