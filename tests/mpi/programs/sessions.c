/* MPI 4's sessions, with no MPI_Init. Prints "old" if this MPI has none. */
#include "truth.h"

int main(void)
{
#ifdef MPI_SESSION_NULL
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    open_truth(comm);
    COUNTED(Session_init, 1);
    COUNTED(Comm_create_from_group, 1);
    CALL(Barrier, comm);
    CALL(Comm_free, &comm);
    CALL(Session_finalize, &session);
#else
    puts("old");
#endif
    return 0;
}
